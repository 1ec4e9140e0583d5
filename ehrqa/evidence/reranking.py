"""A cross-encoder's score for each sentence."""

from collections.abc import Sequence

import numpy as np

from ehrqa.engines.protocol import PairModel
from ehrqa.records import Case, one_line


def rerank(cases: Sequence[Case], model: PairModel) -> None:
    rows = [(one_line(case.asked), sentence) for case in cases for sentence in case.sentences]
    logits = model.logits([(question, one_line(sentence.text)) for question, sentence in rows])
    for (_, sentence), score in zip(rows, 1 / (1 + np.exp(-logits[:, -1])), strict=True):
        sentence.score = float(score)
