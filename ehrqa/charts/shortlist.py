"""The cheap first stage: which sentences of a large chart go to the model.

Most of the sentences that answer a question share no word with it, but they stand near one that
does. So BM25 ranks passages and sections, and a sentence takes the score of those that it is in.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import bm25s
import numpy as np
import Stemmer
from numpy.typing import NDArray

from ehrqa.clinical.wording import plain
from ehrqa.records import Sentence

_PASSAGE, _STRIDE = 20, 4  # in sentences
_OWN_WEIGHT = _SECTION_WEIGHT = 0.15  # beside a passage's 1
_LONE_SHARE = 0.1  # of the budget, for the best matches whatever surrounds them


def shortlist(
    query: str,
    sentences: list[Sentence],
    budget: int,
    line: Callable[[Sentence], str] = attrgetter("line"),
) -> list[Sentence]:
    """At most `budget` sentences, in the given order, which has the oldest note first."""
    if len(sentences) <= budget:
        return sentences
    asked, *words = bm25s.tokenize(
        [plain(text) for text in (query, *map(line, sentences))],
        stopwords="en_plus",
        stemmer=Stemmer.Stemmer("english"),
        return_ids=False,
        show_progress=False,
    )
    notes = _runs([s.note_id for s in sentences])
    sections = _runs([(s.note_id, s.section or s.paragraph) for s in sentences])
    own = _scores(asked, words, [range(index, index + 1) for index in range(len(words))])
    in_context = (
        _scores(asked, words, [passage for note in notes for passage in _passages(note)])
        + _SECTION_WEIGHT * _scores(asked, words, sections)
        + _OWN_WEIGHT * own
    )

    # The newest copy of a sentence stands for them all, wherever the best of them ranks.
    texts = [line(sentence).casefold() for sentence in sentences]
    newest = {text: index for index, text in enumerate(texts)}

    def ranked(scores: NDArray[np.float64]) -> list[int]:
        order = np.argsort(scores, kind="stable")[::-1]  # Ties go to the newer.
        return list(dict.fromkeys(newest[texts[index]] for index in order))

    lone = [index for index in ranked(own)[: int(_LONE_SHARE * budget)] if own[index] > 0]
    chosen = list(dict.fromkeys(lone + ranked(in_context)))[:budget]
    return [sentences[index] for index in sorted(chosen)]


def _runs(keys: Sequence[Hashable]) -> list[range]:
    groups = (list(run) for _, run in groupby(range(len(keys)), key=keys.__getitem__))
    return [range(run[0], run[-1] + 1) for run in groups]


def _passages(note: range) -> Iterator[range]:
    """Overlapping stretches of one note, shorter at its ends."""
    for start in range(note.start - _PASSAGE // 2, note.stop - _PASSAGE // 2 + _STRIDE, _STRIDE):
        yield range(max(start, note.start), min(start + _PASSAGE, note.stop))


def _scores(asked: list[str], words: list[list[str]], parts: list[range]) -> NDArray[np.float64]:
    """For each sentence, the mean BM25 score of the parts that hold it, scaled to at most 1."""
    totals, counts = np.zeros(len(words)), np.zeros(len(words))
    if not asked or not any(words):
        return totals
    index = bm25s.BM25()
    index.index(
        [[word for at in part for word in words[at]] for part in parts], show_progress=False
    )
    for part, score in zip(parts, index.get_scores(asked), strict=True):
        totals[part.start : part.stop] += score
        counts[part.start : part.stop] += 1
    means = totals / counts
    return means / (float(means.max()) or 1)
