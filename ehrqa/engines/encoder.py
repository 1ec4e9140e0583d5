"""A model that turns a text into vectors: one for the whole, and one for each word."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from transformers import AutoTokenizer, BertModel, logging

from ehrqa.engines.device import placed
from ehrqa.engines.packed import token_states
from ehrqa.engines.protocol import Encoding
from ehrqa.engines.recent import Recent
from ehrqa.engines.threads import threads

_MAX_TOKENS = 256
_TOKENS_IN_A_PASS = 4096
_WORDS_KEPT = 64_000  # about 100 MB, or 50 charts of a hundred sentences
_VECTORS_KEPT = 64_000  # about 120 MB, or a chart of 4,000 notes
_TEXTS_AT_ONCE = 1024
_WORD = re.compile(r"[^\W_]+")
logging.disable_progress_bar()


class SentenceEncoder:
    def __init__(self, model: str, revision: str = "", *, gpu: bool = False) -> None:
        version = {"revision": revision} if revision else {}
        self._tokenizer = AutoTokenizer.from_pretrained(model, split_special_tokens=True, **version)
        self._model = placed(BertModel.from_pretrained(model, **version), gpu=gpu)
        # A chart comes again with each of its patient's questions.
        self._encodings = Recent[Encoding](_WORDS_KEPT, lambda one: len(one.words) + 1)
        self._vectors = Recent[np.ndarray](_VECTORS_KEPT, lambda _: 1)
        self._thread = threads(1)  # as in CrossEncoder

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """Every vector has length 1. A text is cut at 256 tokens."""
        return self._thread().submit(self._encodings.get, texts, self._encode).result()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Without the words' vectors, so that a very long chart fits in memory."""
        return np.array(self._thread().submit(self._vectors.get, texts, self._embed).result())

    def _embed(self, texts: list[str]) -> Iterator[tuple[str, np.ndarray]]:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            some = texts[start : start + _TEXTS_AT_ONCE]
            vectors = (one.vector for one in self._encodings.get(some, self._encode))
            yield from zip(some, vectors, strict=True)

    def _encode(self, texts: list[str]) -> Iterator[tuple[str, Encoding]]:
        cut = {"truncation": True, "max_length": _MAX_TOKENS}
        tokens = self._tokenizer(texts, return_offsets_mapping=True, **cut)
        ids, offsets = tokens["input_ids"], tokens["offset_mapping"]
        order = np.argsort(list(map(len, ids)), kind="stable")
        ends = np.cumsum([len(ids[at]) for at in order])
        passes = ends // _TOKENS_IN_A_PASS
        for chosen in np.split(order, np.flatnonzero(np.diff(passes)) + 1):
            for at, states in zip(
                chosen, token_states(self._model, [ids[at] for at in chosen]), strict=True
            ):
                yield texts[at], _pooled(texts[at], states, np.array(offsets[at]))


def _pooled(text: str, tokens: np.ndarray, offsets: np.ndarray) -> Encoding:
    end = offsets[:, 1].max()
    words = [word for word in _WORD.finditer(text) if word.start() < end]
    edges = np.array([word.span() for word in words]).reshape(-1, 2)
    members = (offsets[:, 0] < edges[:, 1:]) & (offsets[:, 1] > edges[:, :1])
    vectors = members.astype(np.float32) @ tokens
    return Encoding(_unit(tokens.mean(axis=0)), [word[0].lower() for word in words], _unit(vectors))


def _unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled
