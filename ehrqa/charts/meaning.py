"""Which sentences of a large chart a case keeps, by their meaning as well as their words.

A patient's words are seldom the chart's, so words alone lose a quarter of what a reply needs.
"""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from ehrqa.charts.shortlist import ChartIndex
from ehrqa.clinical.lay import in_charts_words
from ehrqa.clinical.vocabulary import drug_names, spelled_out
from ehrqa.engines.protocol import Embed
from ehrqa.probability import Floats
from ehrqa.records import Sentence

# Beside 1 for a sentence's own cosine. Set on the `aci` and `medicine` inboxes.
_AROUND = {(0, 1): 0.7, (-1, 0): 0.6, tuple(range(-3, 4)): 0.6}  # by how far back each is
_NOTE_WEIGHT, _WORDS_WEIGHT = 0.6, 0.2


def encoder_line(sentence: Sentence, *, headings: bool) -> str:
    """Without a table's header row, which would make all of its rows look alike."""
    levels = (sentence.heading or "").split(" > ") if headings else []
    heading = " > ".join(level for level in levels if " | " not in level)
    return spelled_out(f"{heading}: {sentence.line}" if heading else sentence.line)


class MeaningIndex:
    def __init__(self, sentences: Sequence[Sentence], embed: Embed, *, headings: bool) -> None:
        lines = [encoder_line(sentence, headings=headings) for sentence in sentences]
        distinct = {line: place for place, line in enumerate(dict.fromkeys(lines))}
        self._embed, self._vectors = embed, embed(list(distinct))
        self._rows = np.array([distinct[line] for line in lines])
        self._words = ChartIndex(sentences, headings=headings)
        self._text = " ".join(distinct).lower()
        self._drugs = set().union(*map(drug_names, distinct))
        self._note = np.unique([s.note_id or "" for s in sentences], return_inverse=True)[1]
        self._is_heading = np.array([sentence.is_heading for sentence in sentences])

    def best(self, asks: Sequence[str], budget: int) -> list[int]:
        """The places of at most `budget` sentences. The questions take turns."""
        ranked = [self._words.ranked(self._scores(ask))[:budget] for ask in asks]
        places = dict.fromkeys(chain.from_iterable(zip_longest(*ranked)))
        return [place for place in places if place is not None][:budget]

    def _scores(self, ask: str) -> Floats:
        text = in_charts_words(spelled_out(ask), self._text, self._drugs)
        cosine = (self._vectors @ self._embed([text])[0])[self._rows].astype(np.float64)
        own, passages, _ = self._words.scores(text)
        in_note = np.zeros(self._note.max() + 1)
        np.maximum.at(in_note, self._note, cosine)
        return np.asarray(
            cosine
            + sum(weight * self._best_of(cosine, steps) for steps, weight in _AROUND.items())
            + _NOTE_WEIGHT * in_note[self._note]
            + _WORDS_WEIGHT * (self._best_of(own, (0, 1)) + passages)
            - self._is_heading
        )

    def _best_of(self, scores: Floats, steps: Sequence[int]) -> Floats:
        shifted = [np.roll(scores, by) * (np.roll(self._note, by) == self._note) for by in steps]
        return np.asarray(np.max(shifted, axis=0))
