"""A server that speaks the OpenAI chat API, such as vLLM, llama.cpp or Ollama."""

import json
import logging
import math
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from ehrqa.config import ModelSettings
from ehrqa.engines.chat_tokens import defuse
from ehrqa.engines.protocol import Reply, Request
from ehrqa.errors import RunError
from ehrqa.records import Reason

# The server's tokenizer is unknown, so this covers the common families.
_CONTROL_TOKENS = re.compile(
    r"<(?=[|｜]|/?(?:s|bos|eos|think|tool_call|start_of_turn|end_of_turn)>)."
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS)\])."
)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|max_model_len|too long", re.I)
_SAMPLES_PER_VOTE = 5  # the most that are drawn, where many are no label
_LABEL_TOKENS = 4


class _Incomplete(Exception):
    pass


class OpenAIEngine:
    def __init__(self, settings: ModelSettings) -> None:
        logging.getLogger("openai").setLevel(logging.WARNING)  # Its debug lines hold prompts.
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key=os.environ.get("OPENAI_API_KEY") or "none",
            timeout=settings.timeout,
            max_retries=settings.retries,
        )
        self._settings = settings
        self._threads = ThreadPoolExecutor(settings.concurrency)
        self._gives_logprobs: bool | None = None
        self._takes_n = True  # until the server shows otherwise
        self._has_answered = False

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        return list(self._threads.map(self._complete_one, requests))

    def _complete_one(self, request: Request) -> Reply:
        reply = Reply()
        url = self._settings.base_url
        try:
            if not request.choices:
                self._write(request, reply)
            elif not (request.one_pass and self._weigh(request, reply)):
                self._sample(request, reply)
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise RunError(f"{url} refused the key; set OPENAI_API_KEY on every node") from None
        except openai.NotFoundError:
            raise RunError(
                f"{url} does not serve {self._settings.model}; check model and base_url"
            ) from None
        except (openai.APIError, _Incomplete) as error:
            if type(error) is openai.APIConnectionError and not self._has_answered:
                raise RunError(f"no server answers at {url}; start it or mend base_url") from None
            reply.failure = Reason.PROMPT_TOO_LONG if _is_too_long(error) else Reason.ENGINE_ERROR
        return reply

    def _write(self, request: Request, reply: Reply) -> None:
        choice = self._chat(request, reply, max_tokens=request.max_tokens).choices[0]
        reply.text = choice.message.content or ""
        reply.cut = choice.finish_reason != "stop"

    def _weigh(self, request: Request, reply: Reply) -> bool:
        """Read the labels' log-probabilities, if the server gives any."""
        if self._gives_logprobs is False:
            return False
        try:
            # At temperature 1, since some servers report probabilities after temperature.
            options = {"logprobs": True, "top_logprobs": 20, "temperature": 1, "max_tokens": 1}
            logprobs = self._chat(request, reply, **options).choices[0].logprobs
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if self._gives_logprobs or _is_too_long(error):
                raise
            logprobs = None
        if not (logprobs and logprobs.content and logprobs.content[0].top_logprobs):
            # Once a server has given them, one odd reply does not change how the rest vote.
            self._gives_logprobs = bool(self._gives_logprobs)
            return False
        self._gives_logprobs = True
        weights = [0.0] * len(request.choices)
        for top in logprobs.content[0].top_logprobs:
            if (index := _which(top.token, request.choices)) is not None:
                weights[index] += math.exp(top.logprob)
        reply.logprobs = [math.log(weight) if weight else -math.inf for weight in weights]
        return True

    def _sample(self, request: Request, reply: Reply) -> None:
        """Draw until enough samples are labels, which equals holding the model to them."""
        reply.votes = votes = [0] * len(request.choices)
        drawn = 0
        while sum(votes) < request.samples and drawn < _SAMPLES_PER_VOTE * request.samples:
            missing = request.samples - sum(votes)
            count = missing if self._takes_n and request.temperature else 1
            try:
                samples = self._chat(request, reply, drawn, n=count, max_tokens=_LABEL_TOKENS)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if count == 1 or _is_too_long(error):
                    raise
                self._takes_n = False
                continue
            for sample in samples.choices[:missing]:
                drawn += 1
                if (index := _which(sample.message.content or "", request.choices)) is not None:
                    votes[index] += 1

    def _chat(
        self, request: Request, reply: Reply, drawn: int = 0, **options: Any
    ) -> ChatCompletion:
        """`drawn` moves the seed on, so that a later sample is not an earlier one again."""
        options.setdefault("temperature", request.temperature)
        ask = partial(
            self._client.chat.completions.create,
            model=self._settings.model,
            messages=[
                {"role": "user", "content": defuse("".join(request.prompt), _CONTROL_TOKENS)}
            ],
            seed=(request.seed + drawn) % 2**31,
            top_p=1,
            **options,
        )
        response = self._whole_response(ask)
        self._has_answered = True
        if usage := response.usage:
            reply.prompt_tokens += usage.prompt_tokens or 0
            reply.output_tokens += usage.completion_tokens or 0
            if usage.prompt_tokens_details:
                reply.cached_tokens += usage.prompt_tokens_details.cached_tokens or 0
        return response

    def _whole_response(self, ask: Callable[[], Any]) -> ChatCompletion:
        """The client retries on 429, 5xx and time-outs, but not on a body that was cut short."""
        for _ in range(self._settings.retries + 1):
            with suppress(json.JSONDecodeError):
                response: ChatCompletion = ask()
                if getattr(response, "choices", None):
                    return response
        raise _Incomplete


def _is_too_long(error: Exception) -> bool:
    return isinstance(error, openai.BadRequestError) and bool(_TOO_LONG.search(error.message))


def _which(text: str, choices: Sequence[str]) -> int | None:
    """The choice whose first word the text starts with, or starts to spell."""
    word = re.match(r"\W*([a-z]{3,})", text.lower())
    starting = [i for i, choice in enumerate(choices) if word and choice.startswith(word[1])]
    return starting[0] if len(starting) == 1 else None
