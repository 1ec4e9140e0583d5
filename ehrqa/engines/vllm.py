"""vLLM in this process. One thread steps the engine, so that requests from many shards mix."""

import itertools
import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

from vllm import LLM, SamplingParams
from vllm.sampling_params import RequestOutputKind, StructuredOutputsParams

from ehrqa.config import ModelSettings
from ehrqa.engines.chat_tokens import ChatTokens
from ehrqa.engines.protocol import EngineDied, Reply, Request
from ehrqa.engines.vllm_start import start_llm
from ehrqa.errors import describe
from ehrqa.reasons import Reason

_MAX_PENDING = 2048  # Several steps' worth. Each holds a whole prompt's token ids.


class _Pending(NamedTuple):
    request: Request
    ids: list[int]
    params: SamplingParams
    reply: Future[Reply]


def chat_tokens(tokenizer: Any, settings: ModelSettings, *, dated: bool = True) -> ChatTokens:
    arguments = dict(settings.template_args)
    if template := settings.engine_args.get("chat_template"):  # LLM() uses it only in chat().
        text = template if "{" in template else Path(template).read_text("utf-8")
        arguments.setdefault("chat_template", text)
    return ChatTokens(tokenizer, arguments, dated=dated)


def sampling_params(request: Request, choice_ids: list[int]) -> SamplingParams:
    # Token ids go in and come out, so the engine never holds text that it could log.
    options: dict[str, Any] = {"detokenize": False, "output_kind": RequestOutputKind.FINAL_ONLY}
    if choice_ids:
        options["logprob_token_ids"] = choice_ids
    if request.one_pass or request.temperature == 0:
        options["temperature"] = 0
    else:
        options.update(temperature=request.temperature, seed=request.seed, n=request.samples)
    if choice_ids and not request.one_pass:
        options["allowed_token_ids"] = choice_ids
    if request.schema:
        options["structured_outputs"] = StructuredOutputsParams(json=request.schema)
    return SamplingParams(max_tokens=request.max_tokens, **options)


class VllmEngine:
    def __init__(self, settings: ModelSettings) -> None:
        self._inbox: queue.SimpleQueue[_Pending] = queue.SimpleQueue()
        self._room = threading.Semaphore(_MAX_PENDING)
        self._turn = threading.Lock()
        started: Future[LLM] = Future()
        threading.Thread(target=self._serve, args=[settings, started], daemon=True).start()
        self._max_length = started.result().llm_engine.model_config.max_model_len
        self._tokens = chat_tokens(started.result().get_tokenizer(), settings)
        self._undated = chat_tokens(started.result().get_tokenizer(), settings, dated=False)

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        with self._turn:  # Shards then finish one by one, and the next is read meanwhile.
            replies = [self._submit(request) for request in requests]
        return [reply.result() for reply in replies]

    def _submit(self, request: Request) -> Future[Reply]:
        reply: Future[Reply] = Future()
        ids = (self._undated if request.schema else self._tokens).encode(request.prompt)
        if len(ids) + request.max_tokens > self._max_length:
            reply.set_result(Reply(failure=Reason.PROMPT_TOO_LONG))
            return reply
        params = sampling_params(request, self._tokens.first_tokens(request.choices))
        self._room.acquire()
        reply.add_done_callback(lambda _: self._room.release())
        self._inbox.put(_Pending(request, ids, params, reply))
        return reply

    def _serve(self, settings: ModelSettings, started: Future[LLM]) -> None:
        try:  # Started here, since torch keeps a pool of threads for each thread that calls it.
            started.set_result(start_llm(settings))
        except BaseException as error:
            started.set_exception(error)
            return
        engine = started.result().llm_engine
        waiting: dict[str, _Pending] = {}
        names = map(str, itertools.count())
        try:
            while True:
                while not waiting or not self._inbox.empty():
                    waiting[name := next(names)] = new = self._inbox.get()
                    prompt = {"type": "token", "prompt_token_ids": new.ids}
                    engine.add_request(name, prompt, new.params)
                for output in engine.step():
                    if output.finished:
                        reply = self._reply(waiting[output.request_id].request, output)
                        waiting.pop(output.request_id).reply.set_result(reply)
        except Exception as error:
            died = EngineDied(f"vLLM stopped: {describe(error)}")
        for pending in itertools.chain(waiting.values(), iter(self._inbox.get, None)):
            pending.reply.set_exception(died)

    def _reply(self, request: Request, output: Any) -> Reply:
        samples = output.outputs
        if any(sample.finish_reason not in ("stop", "length") for sample in samples):
            return Reply(failure=Reason.ENGINE_ERROR)
        reply = Reply(
            prompt_tokens=len(output.prompt_token_ids),
            cached_tokens=output.num_cached_tokens or 0,
            output_tokens=sum(len(sample.token_ids) for sample in samples),
        )
        if not request.choices:
            reply.cut = samples[0].finish_reason == "length"
            ids = list(samples[0].token_ids)
            reply.text = self._tokens.decode(ids if reply.cut else ids[:-1])  # less the stop token
            return reply
        choice_ids = self._tokens.first_tokens(request.choices)
        reply.logprobs = [samples[0].logprobs[0][token].logprob for token in choice_ids]
        if not request.one_pass and request.temperature > 0:
            drawn = [sample.token_ids[0] for sample in samples]
            reply.votes = [drawn.count(token) for token in choice_ids]
        return reply
