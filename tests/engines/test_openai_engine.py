import json
import math
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.config import ModelSettings
from ehrqa.engines.openai import OpenAIEngine, read_completion
from ehrqa.engines.protocol import NO_DATE, Request
from ehrqa.errors import RunError
from ehrqa.records import LABELS
from tests.support import ROOT, free_port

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

    def start(respond, model="m", **options):
        server.respond, server.seen = respond, []
        url = f"http://127.0.0.1:{server.server_port}/v1"
        return OpenAIEngine(
            ModelSettings(engine="openai", model=model, base_url=url, **options)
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
        ((200, {"choices": [None, {"message": None}, "Hi"]}), "engine_error", 3),
        ((200, {"error": {"message": "busy"}}), "engine_error", 3),
        ((200, ["Hi"]), "engine_error", 3),
        ((200, b"<html>\xff"), "engine_error", 3),
        ((400, {"error": {"code": "content_filter"}}), "engine_error", 1),
        ((400, {"error": {"message": "maximum context length is 8"}}), "prompt_too_long", 1),
    ],
)
def test_a_lasting_fault_fails_only_that_request(serve, response, failure, requests):
    engine, seen = serve(lambda *_: response, retries=2)
    assert engine.complete([WRITE])[0].failure == failure
    assert len(seen) == requests


def test_a_rate_limit_is_waited_out_for_over_a_minute(serve, monkeypatch):
    waited = []
    monkeypatch.setattr("time.sleep", waited.append)
    engine, _ = serve(lambda *_: said("Hi") if sum(waited) > 60 else (429, {}))
    assert engine.complete([WRITE])[0].text == "Hi"


def test_a_label_counts_by_a_first_token_of_two_letters(serve):
    engine, _ = serve(lambda *_: said("ur", top={"ur": 0.8, "clin": 0.1, "u": 0.1}))
    [reply] = engine.complete([replace(VOTE, choices=("urgent", "clinical"))])
    assert list(map(math.exp, reply.logprobs)) == pytest.approx([0.8, 0.1])


def test_a_spent_quota_stops_the_run(serve):
    engine, _ = serve(lambda *_: (429, {"error": {"code": "insufficient_quota"}}))
    with pytest.raises(RunError, match="quota"):
        engine.complete([WRITE])


def test_a_403_for_logprobs_is_no_bad_key(serve):
    engine, seen = serve(lambda body, _: (403, {}) if "logprobs" in body else said("essential"))
    assert engine.complete([VOTE])[0].votes == [20, 0, 0]
    assert sum("logprobs" in body for body in seen) == 1


@pytest.mark.parametrize("text", ["", " \n", None])
def test_an_empty_reply_is_a_failure(serve, text):
    engine, _ = serve(lambda *_: said(text))
    assert engine.complete([WRITE])[0].failure == "unusable_reply"


def test_a_schema_is_sent_and_left_out_only_if_it_is_refused(serve):
    request, refusal = replace(WRITE, schema={"type": "object"}), {"message": "no json_schema"}
    engine, seen = serve(
        lambda body, _: (400, {"error": refusal}) if "response_format" in body else said("{}"),
        model="Llama-3.1-8B",
    )
    assert [reply.text for _ in "12" for reply in engine.complete([request])] == ["{}", "{}"]
    assert seen[0]["response_format"]["json_schema"]["schema"] == request.schema
    assert [body["chat_template_kwargs"] for body in seen[-2:]] == 2 * [{"date_string": NO_DATE}]
    assert not any("response_format" in body for body in seen[-2:])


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


@pytest.mark.parametrize(
    "token",
    [
        "<|start_header_id|>",
        "<|im_start|>",
        "</think>",
        "<tool_response>",
        "[THINK]",
        "[/AVAILABLE_TOOLS]",
        "[TOOL_RESULTS]",
        "<SPECIAL_20>",
        "<start_of_turn>",
        "<start_of_image>",
        "<unused95>",
        "<|turn>",
        "<turn|>",
        "<channel|>",
        "<|channel|>",
        "<|return|>",
    ],
)
def test_every_familys_control_tokens_are_defused(serve, token):
    engine, seen = serve(lambda *_: said("Hi"))
    engine.complete([Request((token,), 1, 0)])
    assert seen[0]["messages"][0]["content"] == f"{token[0]} {token[1:]}"


def sample(name):
    return json.loads((ROOT / "tests" / f"data/faults/replies/{name}.json").read_text())


def test_content_may_be_a_list_of_chunks(serve):
    engine, _ = serve(lambda *_: (200, sample("content-as-list")["body"]))
    assert engine.complete([WRITE])[0].text == "You had furosemide for extra fluid. |2|"
    chunks = [{"type": "reasoning", "text": "not"}, {"type": "text", "text": "ess"}, "ential"]
    assert serve(lambda *_: said(chunks))[0].complete([VOTE])[0].votes == [20, 0, 0]


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning", "refusal"])
def test_thinking_or_a_refusal_alone_is_an_empty_reply(serve, field):
    body = {"choices": [{"message": {"content": None, field: "essential |1|"}}], "usage": "none"}
    written, voted = serve(lambda *_: (200, body))[0].complete([WRITE, VOTE])
    assert (written.text, written.failure, voted.votes) == ("", "unusable_reply", [0, 0, 0])


junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "token", "logprob"]), inner)
    ),
    max_leaves=5,
)


@given(junk, junk, junk)
def test_any_json_can_be_read(content, tops, other):
    logprobs = {"content": [{"top_logprobs": tops}]}
    choice = {"message": {"content": content}, "logprobs": logprobs, "finish_reason": other}
    body = {"choices": [choice, other], "usage": {"prompt_tokens": other}}
    completion = read_completion(json.dumps(body).encode())
    assert all(isinstance(text, str) for text in completion.texts)
    assert all(0 <= probability <= 1 for _, probability in completion.top_tokens)
    assert read_completion(json.dumps(other).encode()) is None


def refusing(refused, style):
    """A server that refuses whichever parameter `refused(body)` names."""

    def respond(body, _):
        if name := refused(body):
            message = {"named": f"'{name}' is not supported", "echoed": str(body)}.get(style, "no")
            return 400, {"error": {"message": message}}
        return said("essential", top={"essential": 0.9} if body.get("logprobs") else None)

    return respond


styles = pytest.mark.parametrize("style", ["named", "unnamed", "echoed"])


def test_max_tokens_is_sent_again_under_its_new_name(serve):
    fault = sample("max-tokens-refused")
    engine, seen = serve(
        lambda body, _: (400, fault["error"]) if fault["refuses"] in body else (200, fault["body"])
    )
    for _ in range(2):
        assert engine.complete([WRITE])[0].text == "You had furosemide for extra fluid. |2|"
    assert [body.get("max_completion_tokens") for body in seen[-2:]] == [9, 9]


@styles
@pytest.mark.parametrize("name", ["max_tokens", "seed", "top_p", "temperature"])
def test_only_the_refused_parameter_is_given_up(serve, name, style):
    engine, seen = serve(refusing(lambda body: name in body and name, style), concurrency=4)
    assert {reply.text for reply in engine.complete([WRITE] * 8)} == {"essential"}
    seen.clear()
    engine.complete([WRITE])
    [body] = seen
    assert {"max_tokens", "seed", "top_p", "temperature"} - body.keys() == {name}


@styles
@pytest.mark.parametrize("cap", [5, 10])
def test_a_cap_on_top_tokens_keeps_one_pass_voting(serve, cap, style):
    def refused(body):
        if body.get("top_logprobs", 0) > cap:
            return "top_logprobs"
        return "max_tokens" in body and "max_tokens"

    engine, seen = serve(refusing(refused, style), concurrency=4)
    assert all(reply.logprobs and not reply.votes for reply in engine.complete([VOTE] * 12))
    seen.clear()
    engine.complete([VOTE])
    assert [(body["top_logprobs"], body["top_p"]) for body in seen] == [(cap, 1)]


@styles
def test_votes_never_go_without_their_temperature(serve, style):
    engine, _ = serve(refusing(lambda body: "temperature" in body and "temperature", style))
    assert engine.complete([WRITE])[0].text
    with pytest.raises(RunError, match="parameter temperature"):
        engine.complete([VOTE])


@styles
def test_one_refused_prompt_fails_alone_and_changes_nothing(serve, style):
    engine, seen = serve(refusing(lambda body: "Hello" in str(body) and "seed", style))
    assert engine.complete([WRITE])[0].failure == "engine_error"
    assert engine.complete([VOTE])[0].logprobs
    assert "seed" in seen[-1]


@pytest.mark.parametrize(
    ("model", "given_args", "sent"),
    [
        ("Qwen/Qwen3-8B", {}, {"enable_thinking": False}),
        ("qwen3.5:9b", {}, {"enable_thinking": False}),
        ("Qwen/Qwen2.5-3B", {}, None),
        ("Qwen/Qwen3-8B", {"enable_thinking": True}, {"enable_thinking": True}),
        ("m", {"reasoning_effort": "low"}, {"reasoning_effort": "low"}),
    ],
)
def test_template_arguments(serve, model, given_args, sent):
    engine, seen = serve(lambda *_: said("Hi"), model, template_args=given_args)
    engine.complete([WRITE])
    assert seen[0].get("chat_template_kwargs") == sent


@styles
def test_only_the_default_template_arguments_can_be_spared(serve, style):
    respond = refusing(
        lambda body: "chat_template_kwargs" in body and "chat_template_kwargs", style
    )
    assert serve(respond, "qwen3")[0].complete([VOTE])[0].logprobs
    with pytest.raises(RunError, match=r"chat_template_kwargs.*template_args") as stop:
        serve(respond, "qwen3", template_args={"a": 1})[0].complete([WRITE])
    assert "Hello" not in str(stop.value)
    assert stop.value.__suppress_context__


def test_a_server_that_refuses_everything_stops_the_run(serve):
    with pytest.raises(RunError, match="even a plain request"):
        serve(refusing(lambda _: "all", "echoed"))[0].complete([WRITE])
