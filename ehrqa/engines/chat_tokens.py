"""Prompts to token ids, tokenising each shared part once."""

import re
import threading
from functools import lru_cache
from typing import Any

from ehrqa.engines.protocol import Prompt
from ehrqa.errors import RunError

_SLOT = "\ue001"
_OVERLAP = 48  # characters tokenised again, so that a part starts as it does in the whole


def defuse(text: str, control_tokens: re.Pattern[str]) -> str:
    """Break up chat control tokens with a space, so that they stay text."""
    return control_tokens.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)


class ChatTokens:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        frame = tokenizer.apply_chat_template(
            [{"role": "user", "content": _SLOT}], tokenize=False, add_generation_prompt=True
        )
        self._opening, self._closing = frame.split(_SLOT)
        controls = [token for token in tokenizer.get_added_vocab() if len(token.strip()) > 1]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")
        self._prefix = lru_cache(maxsize=64)(self._encode_parts)
        self._overlap = lru_cache(maxsize=64)(self._tokenise)
        self._lock = threading.Lock()  # Fast tokenizers are not thread-safe.

    def encode(self, prompt: Prompt) -> list[int]:
        """The ids of the whole chat prompt. The template supplies the only BOS token."""
        with self._lock:
            return self._encode_parts(prompt, self._closing)

    def decode(self, ids: list[int]) -> str:
        with self._lock:
            return str(self._tokenizer.decode(ids, skip_special_tokens=True))

    def first_tokens(self, choices: tuple[str, ...]) -> list[int]:
        with self._lock:
            ids = [self._overlap(choice)[0] for choice in choices]
        if len(set(ids)) < len(ids):
            raise RunError("this model's tokenizer starts two labels with the same token")
        return ids

    def _encode_parts(self, parts: Prompt, closing: str = "") -> list[int]:
        if len(parts) > 1 and len(parts[-2]) > 0:
            known = self._prefix(parts[:-1])
            overlap = defuse(parts[-2][-_OVERLAP:], self._controls)
            before = self._overlap(overlap)
            after = self._tokenise(overlap + defuse(parts[-1], self._controls) + closing)
            # Join only where no token spans the seam.
            if after[: len(before)] == before and before[-2:] == known[-2:]:
                return known + after[len(before) :]
        return self._tokenise(self._opening + defuse("".join(parts), self._controls) + closing)

    def _tokenise(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))
