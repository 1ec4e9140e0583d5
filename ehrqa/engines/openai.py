"""A server that speaks the OpenAI chat API, such as vLLM, llama.cpp or Ollama."""

import logging
import math
import os
import re
import time
from collections.abc import Sequence
from typing import Any

import openai

from ehrqa.config import ModelSettings
from ehrqa.engines.chat_tokens import defuse
from ehrqa.engines.openai_bodies import Completion, read_completion
from ehrqa.engines.openai_dialect import Dialect, Options, is_too_long
from ehrqa.engines.protocol import NO_DATE, Reply, Request
from ehrqa.engines.thinking import without_thinking
from ehrqa.engines.threads import threads
from ehrqa.errors import RunError
from ehrqa.reasons import Reason

# The server's tokenizer is unknown, so this covers Llama, Qwen, Mistral, Gemma and gpt-oss.
_CONTROL_TOKENS = re.compile(
    r"<(?=[|｜]|\w{1,20}\|>|/?(?:s|bos|eos|pad|unk|mask|think|tool_call|tool_response"
    r"|(?:start|end)_of_[a-z]+|image_soft_token|(?:unused|SPECIAL_)\d+)>)."
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|MODEL_SETTINGS|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]+|ARGS|CALL_ID"
    r"|IMG(?:_BREAK|_END)?|(?:BEGIN_)?AUDIO|TRANSCRIBE|PREFIX|MIDDLE|SUFFIX)\])."
)
_QWEN3 = re.compile(r"qwen[-_ ]?3(?!\d|b\b)", re.I)
_SAMPLES_PER_VOTE = 5  # the most that are drawn, where many are no label
_LABEL_TOKENS = 4
_RATE_LIMIT_PAUSE = 20  # seconds. A limit lasts a minute, and the client's own retries 7 s.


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
        self._threads = threads(settings.concurrency)
        self._dialect = Dialect(self._post, settings.base_url)
        # Threads share these, so each only ever turns true.
        self._has_answered = self._gave_logprobs = self._withheld_logprobs = False

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        return list(self._threads().map(self._complete_one, requests))

    def _complete_one(self, request: Request) -> Reply:
        reply = Reply(requests=0)
        url = self._settings.base_url
        try:
            if not request.choices:
                written = self._chat(request, reply, max_tokens=request.max_tokens)
                reply.text, reply.cut = written.texts[0], written.cut
                reply.failure = None if reply.text.strip() else Reason.UNUSABLE_REPLY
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
            reply.failure = Reason.PROMPT_TOO_LONG if is_too_long(error) else Reason.ENGINE_ERROR
        return reply

    def _weigh(self, request: Request, reply: Reply) -> bool:
        """Read the labels' log-probabilities, if the server gives any."""
        # Once a server has given them, one odd reply does not change how the rest vote.
        if self._withheld_logprobs and not self._gave_logprobs:
            return False
        # At temperature 1, since some servers report probabilities after temperature.
        options = {"top_logprobs": 20, "temperature": 1, "max_tokens": 1}
        try:
            tops = self._chat(request, reply, **options).top_tokens
        except openai.PermissionDeniedError:  # If the key is at fault, the sample will say so.
            tops = []
        if not tops:
            self._withheld_logprobs = True
            return False
        self._gave_logprobs = True
        weights = [0.0] * len(request.choices)
        for token, probability in tops:
            if (index := _which(token, request.choices)) is not None:
                weights[index] += probability
        reply.logprobs = [math.log(weight) if weight else -math.inf for weight in weights]
        return True

    def _sample(self, request: Request, reply: Reply) -> None:
        """Draw until enough samples are labels, which equals holding the model to them."""
        reply.votes = votes = [0] * len(request.choices)
        drawn, most = 0, request.samples * (_SAMPLES_PER_VOTE if request.temperature else 1)
        while sum(votes) < request.samples and drawn < most:
            missing = request.samples - sum(votes)
            several = {"n": missing} if missing > 1 and request.temperature else {}
            samples = self._chat(request, reply, drawn, max_tokens=_LABEL_TOKENS, **several)
            for text in samples.texts[:missing]:
                drawn += 1
                if (index := _which(without_thinking(text), request.choices)) is not None:
                    votes[index] += 1

    def _chat(self, request: Request, reply: Reply, drawn: int = 0, **options: Any) -> Completion:
        """`drawn` moves the seed on, so that a later sample is not an earlier one again."""
        options = {"temperature": request.temperature, "top_p": 1, **options}
        options["seed"] = (request.seed + drawn) % 2**31
        vital = ["temperature"] if request.choices else []
        if self._settings.template_args:
            options["chat_template_kwargs"] = self._settings.template_args
            vital.append("chat_template_kwargs")
        elif _QWEN3.search(self._settings.model):
            options["chat_template_kwargs"] = {"enable_thinking": False}
        if request.schema:
            form = {"name": "reply", "strict": True, "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": form}
            if "llama" in self._settings.model.lower():
                given = options.get("chat_template_kwargs", {})
                options["chat_template_kwargs"] = {"date_string": NO_DATE} | given
        prompt = defuse("".join(request.prompt), _CONTROL_TOKENS)
        completion = self._dialect.send(prompt, options, vital=vital)
        reply.requests += 1
        reply.prompt_tokens += completion.prompt_tokens
        reply.cached_tokens += completion.cached_tokens
        reply.output_tokens += completion.output_tokens
        return completion

    def _post(self, prompt: str, options: Options) -> Completion:
        """The client retries briefly on 429, 5xx and time-outs, but not on a broken body."""
        for left in reversed(range(self._settings.retries + 1)):
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._settings.model,
                    messages=[{"role": "user", "content": prompt}],
                    extra_body=options,
                )
            except openai.RateLimitError as error:
                if error.code == "insufficient_quota":
                    raise RunError(f"the quota at {self._settings.base_url} is used up") from None
                time.sleep(_RATE_LIMIT_PAUSE if left else 0)
                continue
            if completion := read_completion(response.content):
                self._has_answered = True
                return completion
        raise _Incomplete


def _which(text: str, choices: Sequence[str]) -> int | None:
    """The choice whose first word the text starts with, or starts to spell."""
    word = found[1] if (found := re.match(r"\W*([a-z]+)", text.lower())) else ""
    if word in choices:
        return choices.index(word)
    # Granite starts "urgent" with the token "ur". One letter could be the start of any word.
    starting = [i for i, choice in enumerate(choices) if len(word) > 1 and choice.startswith(word)]
    return starting[0] if len(starting) == 1 else None
