"""Decoding a batch, in which each reply is sampled and ended exactly as it would be alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from random import Random
from typing import TYPE_CHECKING, Any

import torch
import transformers

from _chartbench.runners.contract import Finish, Request
from _chartbench.runners.models.hf.sampling import Sampling

if TYPE_CHECKING:
    from _chartbench.runners.models.hf.readers.grammar import Matcher

THINK, END_OF_THOUGHT = "<think>", "</think>"

_LONGEST_LOOP = 64  # tokens in the repeated sequence
_SHORTEST_RUN = 48  # tokens in all its repeats; fewer could be indentation or a round number

# A thought loops over whole paragraphs, and may rightly go over one a few times.
_LONGEST_THOUGHT_LOOP = 1024
_SHORTEST_THOUGHT_RUN = 256
_THOUGHT_REPEATS = 8
_TOKENS_BETWEEN_THOUGHT_CHECKS = 32

_MOST_BLANK_TOKENS = 4  # before a thought, and between a thought and a constrained answer


@dataclass(frozen=True, slots=True)
class TokenLimit:
    """When a reply is cut off."""

    tokens: int
    repeats: int | None = None  # the most repetitions in a valid answer, if known; more is a loop
    thinking: int = 0  # further tokens for a reply that thinks


class Ending(Enum):
    END_TOKEN = auto()
    TOKEN_LIMIT = auto()
    LOOP = auto()
    NOT_FINITE = auto()  # the logits overflowed, so there is no reply

    @property
    def finish(self) -> Finish:
        return Finish.STOP if self is Ending.END_TOKEN else Finish.LENGTH


class Phase(Enum):
    OPENING = auto()  # the text so far may still become `<think>`
    THINKING = auto()
    THOUGHT_ENDED = auto()  # only white space has followed `</think>`
    ANSWERING = auto()


def most_repeats(schema: Mapping[str, Any]) -> int | None:
    """The length of a schema's longest array: None if it has none, or one without a bound."""

    def lengths(part: object) -> list[int | None]:
        if not isinstance(part, Mapping):
            return []
        own = [part.get("maxItems")] if part.get("type") == "array" else []
        return own + [length for child in part.values() for length in lengths(child)]

    found = lengths(schema)
    return None if None in found else max(filter(None, found), default=None)


def is_looping(
    tokens: Sequence[int], repeats: int, longest: int = _LONGEST_LOOP, shortest_run: int = _SHORTEST_RUN
) -> bool:
    """Whether the tokens end in one sequence repeated more than `repeats` times."""
    for period in range(1, min(longest, len(tokens) // (repeats + 1)) + 1):
        run = max(period * (repeats + 1), shortest_run)
        is_candidate = run <= len(tokens) and tokens[-1] == tokens[-1 - period]
        if is_candidate and tokens[-run:-period] == tokens[period - run :]:
            return True
    return False


class Sampler:
    """Draws one request's tokens. Its random stream depends only on the seed, the repeat and the request."""

    def __init__(self, sampling: Sampling, request: Request, prompt: Sequence[int] = ()) -> None:
        self._sampling = sampling
        self._prompt = list(prompt)
        seed = Random(f"{sampling.seed}/{request.repeat}/{request.id}").getrandbits(63)
        self._random = torch.Generator().manual_seed(seed)
        self._filters = transformers.LogitsProcessorList()
        if sampling.top_k:
            self._filters.append(transformers.TopKLogitsWarper(sampling.top_k))
        if sampling.top_p < 1:
            self._filters.append(transformers.TopPLogitsWarper(sampling.top_p))
        if sampling.min_p:
            self._filters.append(transformers.MinPLogitsWarper(sampling.min_p))

    def penalize(self, scores: torch.Tensor, written: list[int]) -> None:
        if (penalty := self._sampling.repetition_penalty) != 1:
            seen = [token for token in {*self._prompt, *written} if token < len(scores)]
            scores[seen] = torch.where(scores[seen] < 0, scores[seen] * penalty, scores[seen] / penalty)
        if self._sampling.presence_penalty:
            scores[list(set(written))] -= self._sampling.presence_penalty

    def draw(self, scores: torch.Tensor) -> int:
        if not self._sampling.temperature:
            return int(scores.argmax())
        scaled = (scores - scores.max()).cpu().double() / self._sampling.temperature
        chances = self._filters(None, scaled[None])[0].softmax(0)
        return int(torch.multinomial(chances, 1, generator=self._random))


class Generation:
    """One reply while it is written. A grammar applies from the end of the thought, if there is one."""

    def __init__(
        self,
        vocabulary: "Vocabulary",
        limit: TokenLimit,
        sampler: Sampler,
        *,
        phase: Phase = Phase.ANSWERING,
        matcher: "Matcher | None" = None,
    ) -> None:
        self.tokens: list[int] = []
        self.ending: Ending | None = None
        self.limit = limit
        self.has_thought = phase is Phase.THINKING
        self._vocabulary = vocabulary
        self._sampler = sampler
        self._phase = phase
        self._matcher = matcher
        self._thought_end = 0
        self._answer_start = 0

    @property
    def text(self) -> str:
        """Without a false start of `<think>`, which would stand outside the grammar."""
        skipped = self._answer_start if self._matcher and not self.has_thought else 0
        return self._vocabulary.text(self.tokens[skipped:])

    def advance(self, scores: torch.Tensor) -> int:
        """Choose the next token from its logits, and end the reply if it is due."""
        if not scores.max().isfinite():  # NaN and +inf reach the maximum; models use -inf to ban a token
            self.ending = Ending.NOT_FINITE
            return 0
        self._sampler.penalize(scores, self.tokens)
        token = self._sampler.draw(scores)
        self._change_phase(token)
        if self._matcher and self._phase is Phase.ANSWERING:
            token = self._matcher.enforce(token, scores, self._sampler.draw)
        if token in self._vocabulary.end_tokens:
            self.ending = Ending.END_TOKEN
            return token
        self.tokens.append(token)
        if len(self.tokens) >= self.limit.tokens + self.limit.thinking * self.has_thought:
            self.ending = Ending.TOKEN_LIMIT
        elif self._is_looping():
            self.ending = Ending.LOOP
        return token

    def _change_phase(self, wanted: int) -> None:
        if self._phase is Phase.THINKING:
            if END_OF_THOUGHT in self._vocabulary.text([*self.tokens[-len(END_OF_THOUGHT) :], wanted]):
                self._phase, self._thought_end = Phase.THOUGHT_ENDED, len(self.tokens) + 1
        elif self._phase is not Phase.ANSWERING:
            tokens = [*self.tokens[self._thought_end :], wanted]
            text = self._vocabulary.text(tokens)
            if self._phase is Phase.OPENING and text.lstrip().startswith(THINK):
                self._phase, self.has_thought = Phase.THINKING, True
            elif not (self._vocabulary.text([wanted]) and self._precedes_answer(text, len(tokens))):
                self._phase, self._answer_start = Phase.ANSWERING, len(self.tokens)

    def _precedes_answer(self, text: str, tokens: int) -> bool:
        if not text.isspace():
            return self._phase is Phase.OPENING and THINK.startswith(text.lstrip())
        may_wait = self.has_thought or self._vocabulary.has_think_token or not self._matcher
        return may_wait and tokens <= _MOST_BLANK_TOKENS

    def _is_looping(self) -> bool:
        repeats = self.limit.repeats
        if self._phase is Phase.THINKING:
            most = max(repeats or 0, _THOUGHT_REPEATS)
            is_due = len(self.tokens) % _TOKENS_BETWEEN_THOUGHT_CHECKS == 0
            return is_due and is_looping(self.tokens, most, _LONGEST_THOUGHT_LOOP, _SHORTEST_THOUGHT_RUN)
        if self._matcher or not repeats:
            return False
        return is_looping(self.tokens[self._thought_end :], repeats)


class Vocabulary:
    """A model's tokens: those that end a reply, and the text of the others."""

    def __init__(self, network: Any, tokenizer: Any) -> None:
        own = network.generation_config.eos_token_id
        listed = [*(own if isinstance(own, list) else [own]), tokenizer.eos_token_id]
        self.end_tokens = list(dict.fromkeys(token for token in listed if token is not None))
        self.pad_token = tokenizer.pad_token_id
        added = tokenizer.added_tokens_decoder
        self.has_think_token = any(token.content == THINK for token in added.values())
        special = {*tokenizer.all_special_ids, *(index for index, token in added.items() if token.special)}
        tags = {index for index, token in added.items() if token.content in (THINK, END_OF_THOUGHT)}
        self._hidden = special - tags
        self._tokenizer = tokenizer

    def text(self, tokens: Sequence[int]) -> str:
        """Without special tokens, except the tags of a thought."""
        shown = [token for token in tokens if token not in self._hidden]
        text: str = self._tokenizer.decode(shown, clean_up_tokenization_spaces=False)
        return text


def clear_generation_config(network: Any, vocabulary: Vocabulary) -> None:
    """Drop the checkpoint's decoding settings.

    Its repetition penalty would apply even without sampling, and a matrix repeats digits.
    """
    own = network.generation_config
    network.generation_config = transformers.GenerationConfig(
        do_sample=False,
        use_cache=True,
        bos_token_id=own.bos_token_id,
        decoder_start_token_id=own.decoder_start_token_id,
        eos_token_id=vocabulary.end_tokens,
        pad_token_id=vocabulary.pad_token,
    )


def decode(network: Any, inputs: Any, rows: Sequence[Generation]) -> None:
    """Write every row to its end, from a processor's output. Call `clear_generation_config` first."""

    def choose(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        chosen = [0 if row.ending else row.advance(own) for row, own in zip(rows, scores, strict=True)]
        forced = torch.full_like(scores, -torch.inf)  # `generate` is greedy, so it takes our choice
        return forced.scatter_(1, torch.tensor(chosen, device=scores.device)[:, None], 0.0)

    def have_ended(tokens: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        return torch.tensor([row.ending is not None for row in rows], device=tokens.device)

    with torch.inference_mode():
        network.generate(
            **inputs.to(network.device, dtype=network.dtype),
            max_new_tokens=max(row.limit.tokens + row.limit.thinking for row in rows),
            logits_processor=[choose],
            stopping_criteria=[have_ended],
        )
