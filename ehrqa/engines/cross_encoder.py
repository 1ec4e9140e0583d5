"""A model that scores pairs of texts: the reranker, and the citation checker's entailment model."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

from ehrqa.engines.device import placed
from ehrqa.engines.threads import threads

MAX_TOKENS = 512
logging.disable_progress_bar()


class CrossEncoder:
    def __init__(
        self, model: str, revision: str = "", *, gpu: bool = False, batch_size: int = 32
    ) -> None:
        version = {"revision": revision} if revision else {}
        # Split, so that "[SEP]" typed in a note stays text.
        self._tokenizer = AutoTokenizer.from_pretrained(model, split_special_tokens=True, **version)
        # Some checkpoints are stored in half precision, which most CPUs only emulate.
        self._model = AutoModelForSequenceClassification.from_pretrained(
            model, dtype=torch.float32, **version
        )
        self._model = placed(self._model, gpu=gpu)
        self._batch_size = batch_size
        # One thread: fast tokenizers are not thread-safe, and torch keeps a pool per caller.
        self._thread = threads(1)
        names = self._model.config.id2label
        self.labels: list[str] = [names[index].lower() for index in range(len(names))]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        """One row per pair and one column per label. A pair is cut at 512 tokens."""
        return self._thread().submit(self._logits, pairs).result()

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        logits = np.zeros((len(pairs), len(self.labels)))
        if not pairs:
            return logits
        with torch.inference_mode():
            firsts, seconds = map(list, zip(*pairs, strict=True))
            encoded = self._tokenizer(firsts, seconds, truncation=True, max_length=MAX_TOKENS)
            # Batches of like length waste the least on padding.
            order = np.argsort([len(ids) for ids in encoded["input_ids"]], kind="stable")
            for start in range(0, len(pairs), self._batch_size):
                rows = order[start : start + self._batch_size]
                chosen = {name: [values[row] for row in rows] for name, values in encoded.items()}
                batch = self._tokenizer.pad(chosen, return_tensors="pt").to(self._model.device)
                logits[rows] = self._model(**batch).logits.float().cpu()
        return logits
