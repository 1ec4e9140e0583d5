"""Prompts to the token ids that the model's own chat template gives."""

import re
import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ehrqa.engines.protocol import NO_DATE
from ehrqa.errors import InputError
from ehrqa.prompting import Prompt

_TOKENISING = threading.Lock()  # Fast tokenizers are not thread-safe.
_SLOT = "\ue001"
_OVERLAP = 48  # characters tokenised again, so that a part starts as it does in the whole
_PROBE = ("Label it.\n\nQuestion:", " Why 5 mg?\nSentence:", " Café.\nLabel:")
_OPEN_THOUGHT = re.compile(r"(<[\w:]*think>|\[THINK\]|<\|channel>thought)\s*\Z")
_OPEN_CHANNEL = "<|start|>assistant"  # gpt-oss picks a channel next, and it picks analysis


def defuse(text: str, control_tokens: re.Pattern[str]) -> str:
    """Break up chat control tokens with a space, so that they stay text."""
    return control_tokens.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)


class ChatTokens:
    """Tokenises each shared part once, wherever that gives the library's own ids."""

    def __init__(
        self, tokenizer: Any, template_args: Mapping[str, Any] | None = None, *, dated: bool = True
    ) -> None:
        """Unless `dated`, the template names no day as today."""
        self._tokenizer = tokenizer
        self._arguments = _template_arguments(tokenizer, template_args or {})
        if not dated and isinstance(getattr(tokenizer, "chat_template", None), str):
            undated = {"date_string": NO_DATE, "strftime_now": lambda _: NO_DATE}
            self._arguments = undated | self._arguments
        opening, _, closing = self._render(f"\t{_SLOT}\t", tokenize=False).partition(_SLOT)
        self._trims = not opening.endswith("\t")
        self._opening, self._closing = opening.removesuffix("\t"), closing.removeprefix("\t")
        controls = [token for token in tokenizer.get_added_vocab() if len(token.strip()) > 1]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")
        self._prefix = lru_cache(maxsize=64)(self._encode_parts)
        self._overlap = lru_cache(maxsize=64)(self._tokenise)
        # Mistral's own tokenizer makes no control token from text, so its frame cannot be reused.
        self._in_parts = self._encode_parts(_PROBE, self._closing) == self._encode_whole(_PROBE)
        # Its SentencePiece models give raw pieces if control tokens are kept, and do not think.
        self._skips = "▁" in tokenizer.decode(self._tokenise("a b"), skip_special_tokens=False)
        thought = _OPEN_THOUGHT.search(self._closing)
        self._open_thought = thought[0] if thought else ""

    @property
    def thinks(self) -> bool:
        """Whether a reply opens with thinking, and not with the answer."""
        asked_to = self._arguments.get("enable_thinking") or self._arguments.get("thinking")
        return bool(asked_to or self._open_thought or self._closing.endswith(_OPEN_CHANNEL))

    def encode(self, prompt: Prompt) -> list[int]:
        """The ids of the whole chat prompt. The template supplies the only BOS token."""
        padded = not prompt[0][:1].strip() or not prompt[-1][-1:].strip()
        with _TOKENISING:
            if self._in_parts and not (self._trims and padded):
                return self._encode_parts(prompt, self._closing)
            return self._encode_whole(prompt)

    def decode(self, ids: list[int]) -> str:
        """With the control tokens, as they are all that tells thinking from the answer."""
        with _TOKENISING:
            text = self._tokenizer.decode(ids, skip_special_tokens=self._skips)
        return f"{self._open_thought}{text}"

    def first_tokens(self, choices: tuple[str, ...]) -> list[int]:
        with _TOKENISING:
            ids = [self._overlap(choice)[0] for choice in choices]
        if len(set(ids)) < len(ids):
            raise InputError(
                "this model's tokenizer starts two labels with the same token, so one pass cannot "
                "tell them apart; use another model"
            )
        return ids

    def _render(self, content: str, *, tokenize: bool) -> Any:
        return self._tokenizer.apply_chat_template(
            [{"role": "user", "content": content}],
            tokenize=tokenize,
            add_generation_prompt=True,
            return_dict=False,
            **self._arguments,
        )

    def _encode_whole(self, parts: Prompt) -> list[int]:
        return list(self._render(defuse("".join(parts), self._controls), tokenize=True))

    def _encode_parts(self, parts: Prompt, closing: str = "") -> list[int]:
        if len(parts) > 1 and len(parts[-2]) > 0:
            known = self._prefix(parts[:-1])
            overlap = parts[-2][-_OVERLAP:]
            before = self._overlap(defuse(overlap, self._controls))
            after = self._tokenise(defuse(overlap + parts[-1], self._controls) + closing)
            # Join only where no token spans the seam.
            if after[: len(before)] == before and before[-2:] == known[-2:]:
                return known + after[len(before) :]
        return self._tokenise(self._opening + defuse("".join(parts), self._controls) + closing)

    def _tokenise(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))


def _template_arguments(tokenizer: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Thinking is off unless asked for. A template would silently ignore a misspelt argument."""
    if "mistral" in type(tokenizer).__name__.lower():  # Its template is code.
        template = "reasoning_effort"
    elif not (template := str(given.get("chat_template") or tokenizer.chat_template or "")):
        raise InputError(
            "this model has no chat template; use its Instruct version, or give one as "
            "template_args.chat_template"
        )
    for name in given.keys() - {"chat_template"}:
        if not re.search(rf"\b{re.escape(name)}\b", template):
            raise InputError(f"template_args.{name}: this model's chat template has no such name")
    return ({"enable_thinking": False} if "enable_thinking" in template else {}) | dict(given)
