"""A model that turns a text into vectors: one for the whole, and one for each word."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, logging

from ehrqa.engines.protocol import Encoding
from ehrqa.engines.threads import threads

_MAX_TOKENS = 256
_BATCH = 16
_CHARTS_KEPT = 8
_WORD = re.compile(r"[^\W_]+")
logging.disable_progress_bar()


class SentenceEncoder:
    def __init__(self, model: str, revision: str = "", *, gpu: bool = False) -> None:
        version = {"revision": revision} if revision else {}
        self._tokenizer = AutoTokenizer.from_pretrained(model, split_special_tokens=True, **version)
        self._model = AutoModel.from_pretrained(model, **version)
        self._model.eval().to("cuda" if gpu and torch.cuda.is_available() else "cpu")
        self._recent = lru_cache(_CHARTS_KEPT)(self._encode)
        self._thread = threads(1)  # as in CrossEncoder

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """Every vector has length 1. A text is cut at 256 tokens."""
        # A chart comes again with each of its patient's questions, and a message does not.
        encode = self._recent if len(texts) > _BATCH else self._encode
        return self._thread().submit(encode, tuple(texts)).result()

    def _encode(self, texts: Sequence[str]) -> list[Encoding]:
        found: dict[str, Encoding] = {}
        ordered = sorted(set(texts), key=lambda text: (len(text), text))  # for the least padding
        for start in range(0, len(ordered), _BATCH):
            chosen = ordered[start : start + _BATCH]
            batch = self._tokenizer(
                chosen,
                padding=True,
                truncation=True,
                max_length=_MAX_TOKENS,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets, lengths = batch.pop("offset_mapping").numpy(), batch["attention_mask"].sum(1)
            with torch.inference_mode():
                states = self._model(**batch.to(self._model.device))[0].float().cpu().numpy()
            for row, (text, length) in enumerate(zip(chosen, lengths.tolist(), strict=True)):
                found[text] = _pooled(text, states[row, :length], offsets[row, :length])
        return [found[text] for text in texts]


def _pooled(text: str, tokens: np.ndarray, offsets: np.ndarray) -> Encoding:
    words = [word for word in _WORD.finditer(text) if word.start() < offsets[:, 1].max()]
    edges = np.array([word.span() for word in words]).reshape(-1, 2)
    members = (offsets[:, 0] < edges[:, 1:]) & (offsets[:, 1] > edges[:, :1])
    vectors = members.astype(np.float32) @ tokens
    return Encoding(_unit(tokens.mean(axis=0)), [word[0].lower() for word in words], _unit(vectors))


def _unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled
