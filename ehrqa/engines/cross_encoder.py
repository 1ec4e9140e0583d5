"""A model that scores pairs of texts: the reranker, and the citation checker's entailment model."""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MAX_TOKENS = 512


class CrossEncoder:
    def __init__(
        self, model: str, revision: str = "", *, gpu: bool = False, batch_size: int = 32
    ) -> None:
        version = {"revision": revision} if revision else {}
        # Split, so that "[SEP]" typed in a note stays text.
        self._tokenizer = AutoTokenizer.from_pretrained(model, split_special_tokens=True, **version)
        self._model = AutoModelForSequenceClassification.from_pretrained(model, **version)
        self._model.eval().to("cuda" if gpu and torch.cuda.is_available() else "cpu")
        self._batch_size = batch_size
        self._lock = threading.Lock()  # Fast tokenizers are not thread-safe.
        names = self._model.config.id2label
        self.labels: list[str] = [names[index].lower() for index in range(len(names))]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        """One row per pair and one column per label. A pair is cut at 512 tokens."""
        logits = np.zeros((len(pairs), len(self.labels)))
        # Batches of like length waste the least on padding.
        order = np.argsort([len(first) + len(second) for first, second in pairs], kind="stable")
        with self._lock, torch.inference_mode():
            for start in range(0, len(pairs), self._batch_size):
                rows = order[start : start + self._batch_size]
                batch = self._tokenizer(
                    [pairs[row][0] for row in rows],
                    [pairs[row][1] for row in rows],
                    padding=True,
                    truncation=True,
                    max_length=MAX_TOKENS,
                    return_tensors="pt",
                )
                logits[rows] = self._model(**batch.to(self._model.device)).logits.float().cpu()
        return logits
