"""An OpenAI-compatible server on loopback, for the faults that a real one will not produce on demand."""

import base64
import json
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Received:
    number: int  # from 1
    time: float
    path: str
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def key(self):
        return self.headers["authorization"].removeprefix("Bearer ")

    @property
    def text(self):
        return "\n".join(part["text"] for part in self._parts if part["type"] == "text")

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self._parts if part["type"] == "image_url"]
        return [base64.b64decode(url.partition(",")[2]) for url in urls]

    @property
    def _parts(self):
        return self.body["messages"][-1]["content"]


@dataclass(frozen=True)
class Response:
    body: object  # bytes as they are; anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG, RESET, TRICKLE, CUT_BODY = "hang", "reset", "trickle", "cut body"


def completion(text, finish="stop", *, tokens=(1000, 100), **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text, **message},
    }
    usage = tokens and {
        "prompt_tokens": tokens[0],
        "completion_tokens": tokens[1],
        "total_tokens": sum(tokens),
    }
    return Response({"model": "served-2026", "choices": [choice], "usage": usage})


def error(status, message="it failed", headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers or {})


class Loopback(ThreadingHTTPServer):
    """`respond(received)` gives a Response or one of the faults. It may be replaced at any time."""

    request_queue_size = 256

    def __init__(self, respond, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.closing = threading.Event()
        self.changed = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def wait_for(self, count):
        with self.changed:
            assert self.changed.wait_for(lambda: len(self.requests) >= count, timeout=120)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # clients time out and are killed
            super().handle()

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.changed:
            received = Received(len(server.requests) + 1, time.monotonic(), self.path, headers, body)
            server.requests.append(received)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
            server.changed.notify_all()
        response = server.respond(received)
        with server.changed:
            server.in_flight -= 1
        if isinstance(response, Response):
            content = (
                response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            )
            self._begin(response.status, len(content), response.headers)
            self.wfile.write(content)
        else:
            self._misbehave(response)

    def _begin(self, status, length, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": length, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _misbehave(self, fault):
        self.close_connection = True
        if fault == HANG:
            self.server.closing.wait()
        elif fault == RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            socket.close(self.connection.detach())
        else:
            self._begin(200, 1_000_000, {})
            self.wfile.write(b'{"choices": [')
            while fault == TRICKLE and not self.server.closing.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
