"""Reads a chat completion's JSON. Servers differ, so no field is trusted to have its type."""

import json
import math
from dataclasses import dataclass
from typing import Any

_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")


@dataclass(frozen=True)
class Completion:
    texts: list[str]  # one per sample; empty for a refusal, or for thinking alone
    cut: bool
    top_tokens: list[tuple[str, float]]  # the candidates for the first token, with probabilities
    prompt_tokens: int
    cached_tokens: int
    output_tokens: int


def read_completion(data: bytes) -> Completion | None:
    """None if the body is cut short or holds no message."""
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        return None
    choices = [c for c in _list(_at(body, "choices")) if isinstance(_at(c, "message"), dict)]
    if not choices:
        return None
    tops = _list(_at(choices[0], "logprobs", "content", 0, "top_logprobs"))
    pairs = [(_at(top, "token"), _at(top, "logprob")) for top in tops]
    return Completion(
        texts=[_text(choice["message"].get("content")) for choice in choices],
        cut=choices[0].get("finish_reason") not in _FINISHED,
        top_tokens=[
            (token, math.exp(min(logprob, 0)))
            for token, logprob in pairs
            if isinstance(token, str) and isinstance(logprob, int | float) and logprob < math.inf
        ],
        prompt_tokens=_count(_at(body, "usage", "prompt_tokens")),
        cached_tokens=_count(_at(body, "usage", "prompt_tokens_details", "cached_tokens")),
        output_tokens=_count(_at(body, "usage", "completion_tokens")),
    )


def _text(content: Any) -> str:
    """Content is a string, or chunks of which only the text ones are the reply."""
    texts = []
    for chunk in content if isinstance(content, list) else [content]:
        if _at(chunk, "type") in ("text", "output_text", None) and not _at(chunk, "thought"):
            texts.append(_at(chunk, "text", "value") or _at(chunk, "text") or chunk)
    text = "".join(text for text in texts if isinstance(text, str))
    return text.encode(errors="replace").decode()  # JSON allows half a character; Parquet does not.


def _at(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 2**31 else 0
