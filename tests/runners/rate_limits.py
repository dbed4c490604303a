"""How servers limit a rate. `wait(now)` admits a request and gives 0, or gives the seconds to wait."""

from collections import deque


class FixedWindow:
    def __init__(self, count, seconds):
        self.count, self.seconds = count, seconds
        self.start, self.used = None, 0

    def wait(self, now):
        if self.start is None:
            self.start = now
        if passed := (now - self.start) // self.seconds:
            self.start, self.used = self.start + passed * self.seconds, 0
        if self.used >= self.count:
            return self.start + self.seconds - now
        self.used += 1
        return 0


class SlidingWindow:
    def __init__(self, count, seconds):
        self.count, self.seconds = count, seconds
        self.admitted = deque()

    def wait(self, now):
        while self.admitted and self.admitted[0] + self.seconds <= now:
            self.admitted.popleft()
        if len(self.admitted) >= self.count:
            return self.admitted[0] + self.seconds - now
        self.admitted.append(now)
        return 0


class TokenBucket:
    def __init__(self, count, seconds, burst=None):
        self.rate, self.burst = count / seconds, burst or count
        self.tokens, self.filled = self.burst, None

    def wait(self, now):
        if self.filled is not None:
            self.tokens = min(self.burst, self.tokens + (now - self.filled) * self.rate)
        self.filled = now
        if self.tokens < 1:
            return (1 - self.tokens) / self.rate
        self.tokens -= 1
        return 0
