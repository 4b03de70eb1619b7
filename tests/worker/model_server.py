"""A model server on loopback that speaks both protocols and answers as a test tells it."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-test-0123456789"
CLEAN = json.dumps({"pattern": "no-anomaly", "evidence_quote": None})


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def record(self):
        return self.body["messages"][-1]["content"]


class Raw(NamedTuple):
    status: int
    body: object = ""
    headers: dict = {}  # noqa: RUF012


class Said(NamedTuple):
    text: str | None
    stop: str = "complete"


def _wire(said, path):
    if path.endswith("/messages"):
        stop = {"complete": "end_turn", "cut": "max_tokens", "refused": "refusal"}.get(said.stop, said.stop)
        usage = {"input_tokens": 100, "cache_read_input_tokens": 800, "cache_creation_input_tokens": 100}
        blocks = [{"type": "thinking", "thinking": "hm"}, *([{"type": "text", "text": said.text}] if said.text else [])]
        return {"content": blocks, "stop_reason": stop, "usage": usage | {"output_tokens": 50}}
    stop = {"complete": "stop", "cut": "length", "refused": "content_filter"}.get(said.stop, said.stop)
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 800}}
    return {"choices": [{"message": {"content": said.text}, "finish_reason": stop}], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body, time.monotonic())
        self.server.requests.append(request)
        self.server.gate.wait(60)
        reply = self.server.script.pop(0) if self.server.script else self.server.answer(request)
        if not isinstance(reply, Raw):
            reply = Raw(200, _wire(reply if isinstance(reply, Said) else Said(reply), self.path))
        payload = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {**reply.headers, "content-length": len(payload)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """Gives the replies in `script` first, then those of `answer`. It holds them while `gate` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.script, self.gate = [], [], threading.Event()
        self.answer = lambda request: CLEAN
        self.gate.set()

    def settings(self, provider="openai", **more):
        url = f"http://127.0.0.1:{self.server_port}{'/v1' if provider == 'openai' else ''}"
        return {"model": "m-1", "model_provider": provider, "model_base_url": url, "model_api_key": KEY, **more}

    def environment(self, provider="openai", **more):
        return {f"CHARGEWATCH_{name.upper()}": str(value) for name, value in self.settings(provider, **more).items()}


@contextmanager
def serving():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.gate.set()
            server.shutdown()
