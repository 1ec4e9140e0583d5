import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ehrqa.config import ModelSettings
from ehrqa.engines.openai import OpenAIEngine
from ehrqa.engines.protocol import Request
from ehrqa.errors import RunError
from ehrqa.records import LABELS
from tests.support import free_port

WRITE = Request(("Hello",), seed=1, temperature=0, max_tokens=9)
VOTE = Request(("Label:",), seed=1, temperature=1, choices=LABELS, samples=20, one_pass=True)


def said(*texts, finish="stop", top=None):
    tops = [{"token": token, "logprob": math.log(share)} for token, share in (top or {}).items()]
    logprobs = {"content": [{"token": "x", "logprob": 0, "top_logprobs": tops}]} if top else None
    choices = [
        {"message": {"content": t}, "finish_reason": finish, "logprobs": logprobs} for t in texts
    ]
    return 200, {"choices": choices}


@pytest.fixture
def serve():
    """Start a mock whose `respond(body, number)` gives a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.seen.append(body | {"key": self.headers["Authorization"]})
            status, reply = server.respond(body, len(server.seen))
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    def start(respond, **options):
        server.respond, server.seen = respond, []
        url = f"http://127.0.0.1:{server.server_port}/v1"
        return OpenAIEngine(
            ModelSettings(engine="openai", model="m", base_url=url, **options)
        ), server.seen

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield start
        server.shutdown()


def test_busy_and_broken_servers_are_retried(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    engine, seen = serve(lambda _, n: [(429, {}), (503, {}), said("Hi")][n - 1])
    assert engine.complete([WRITE])[0].text == "Hi"
    assert [body["key"] for body in seen] == ["Bearer secret"] * 3


@pytest.mark.parametrize(
    ("response", "failure", "requests"),
    [
        ((500, {}), "engine_error", 3),
        ((200, b'{"choices": [{"mess'), "engine_error", 3),
        ((200, {"choices": []}), "engine_error", 3),
        ((400, {"error": {"message": "maximum context length is 8"}}), "prompt_too_long", 1),
    ],
)
def test_a_lasting_fault_fails_only_that_request(serve, response, failure, requests):
    engine, seen = serve(lambda *_: response, retries=2)
    assert engine.complete([WRITE])[0].failure == failure
    assert len(seen) == requests


def test_a_slow_reply_times_out(serve):
    engine, _ = serve(lambda *_: time.sleep(1) or said("Late"), timeout=0.1, retries=0)
    assert engine.complete([WRITE])[0].failure == "engine_error"


def test_a_reply_at_the_token_limit_is_marked_as_cut(serve):
    engine, _ = serve(lambda *_: said("It hur", finish="length"))
    assert engine.complete([WRITE])[0].cut


@pytest.mark.parametrize(("status", "cure"), [(401, "OPENAI_API_KEY"), (404, "check model")])
def test_what_would_fail_every_request_stops_the_run(serve, status, cure):
    engine, _ = serve(lambda body, _: (status, {"error": {"message": str(body)}}))
    with pytest.raises(RunError, match=cure) as stop:
        engine.complete([WRITE])
    assert "Hello" not in str(stop.value)


def test_a_server_that_is_not_there_stops_the_run():
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(RunError, match="no server answers"):
        OpenAIEngine(ModelSettings(engine="openai", model="m", base_url=url, retries=0)).complete(
            [WRITE]
        )


def test_one_pass_adds_up_the_spellings_of_each_label(serve):
    top = {"essential": 0.3, " Ess": 0.1, "not": 0.2, "note": 0.1, "The": 0.3}
    engine, seen = serve(lambda *_: said("The", top=top))
    [reply] = engine.complete([VOTE])
    assert list(map(math.exp, reply.logprobs)) == pytest.approx([0.4, 0, 0.2])
    assert len(seen) == 1


@pytest.mark.parametrize("n", ["honoured", "ignored", "refused"])
@pytest.mark.parametrize("logprobs", ["ignored", "refused"])
def test_without_log_probabilities_there_are_twenty_real_samples(serve, n, logprobs):
    def respond(body, _):
        if (n == "refused" and body.get("n", 1) > 1) or (
            logprobs == "refused" and "logprobs" in body
        ):
            return 400, {"error": {"message": "unsupported"}}
        seeds = range(body["seed"], body["seed"] + (body.get("n", 1) if n == "honoured" else 1))
        return said(*(["Essential.", "Hmm", "not relevant"][seed % 3] for seed in seeds))

    assert serve(respond)[0].complete([VOTE])[0].votes == [10, 0, 10]


def test_concurrency_is_bounded(serve):
    busy, peaks = set(), []

    def respond(_, number):
        busy.add(threading.get_ident())
        peaks.append(len(busy))
        time.sleep(0.05)
        busy.remove(threading.get_ident())
        return said("Hi")

    assert len(serve(respond, concurrency=3)[0].complete([WRITE] * 12)) == 12
    assert max(peaks) <= 3


def test_control_tokens_stay_text(serve):
    engine, seen = serve(lambda *_: said("Hi"))
    engine.complete([Request(("<|eot_id|> </s> [INST] a<b",), 1, 0)])
    assert seen[0]["messages"][0]["content"] == "< |eot_id|> < /s> [ INST] a<b"
