"""The cheap first stage: which sentences of a large chart go to the model."""

import bm25s
import numpy as np
import Stemmer
from numpy.typing import NDArray

from ehrqa.records import Sentence, one_line


def shortlist(query: str, sentences: list[Sentence], budget: int) -> list[Sentence]:
    """At most `budget` sentences, in the given order, which has the oldest note first."""
    if len(sentences) <= budget:
        return sentences
    own = _bm25(query, [s.text for s in sentences])
    scores = np.convolve(own, [0.3, 0.5, 0.7, 1, 0.7, 0.5, 0.3])[3:-3]
    newest = {one_line(s.text): index for index, s in enumerate(sentences)}
    best = sorted(newest.values(), key=lambda index: (scores[index], index))[-budget:]
    return [sentences[index] for index in sorted(best)]


def _bm25(query: str, texts: list[str]) -> NDArray[np.float64]:
    asked, *documents = bm25s.tokenize(
        [query, *texts], stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False
    )
    if not asked or not any(documents):
        return np.zeros(len(texts))
    index = bm25s.BM25()
    index.index(documents, show_progress=False)
    return np.asarray(index.get_scores(asked), dtype=np.float64)
