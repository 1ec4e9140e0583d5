"""Which later sentences take back an earlier one: addenda, final reports, cancellations.

One linear model says whether a sentence takes anything back, and a second weighs that against
how alike the two are. `jobs/measure/fit_laptop` writes their weights.
"""

import re
from collections.abc import Sequence

import numpy as np

from ehrqa.charts.search import encoder_line
from ehrqa.clinical import cues
from ehrqa.clinical.vocabulary import drug_names
from ehrqa.clinical.wording import content_words
from ehrqa.engines.protocol import Encoder
from ehrqa.evidence.probes import shipped_probes
from ehrqa.probability import Floats, sigmoid
from ehrqa.records import Sentence

_ADDENDUM = re.compile(r"\b(?:addend|amend|correct|revis|errat|late entry|update)\w*")
_CONFIRMS = cues.words(r"confirm\w*|unchanged|no changes?|continue\w*|same|agrees?|remains?|still")
_LEAST, _MOST = 0.03, 2  # the least probability, and how many follow one sentence
_COMPARED, _SHORT_NOTE = 60, 8  # sentences


def sentence_rows(sentences: Sequence[Sentence], encoder: Encoder) -> Floats:
    """Each one's vector, and then its cues."""
    lines = [encoder_line(sentence) for sentence in sentences]
    cued = [
        [bool(cue.search(line.lower())) for cue in (cues.TAKES_BACK, _ADDENDUM, _CONFIRMS)]
        for line in lines
    ]
    return np.hstack([[one.vector for one in encoder.encode(lines)], 0.3 * np.array(cued)])


def pair_rows(
    sentences: Sequence[Sentence], rows: Floats, takes_back: Floats
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The likeliest to take back. Then, for each pair: whether it can follow, and features."""
    later = np.argsort(-takes_back, kind="stable")[:_COMPARED]
    vectors, count = rows[:, :-3], len(sentences)
    notes = np.unique([s.note_id or "" for s in sentences], return_inverse=True)[1]
    days = np.unique([s.copied_from or s.date or "" for s in sentences], return_inverse=True)[1]
    is_text = np.array([not sentence.is_heading for sentence in sentences])
    can_follow = (np.arange(count)[:, None] < later) & (days[:, None] <= days[later])
    # A record is followed by rule, and a copy or an overruled line is no news.
    is_news = np.array([not (s.record or s.copied_from or s.outdated_by) for s in sentences])
    can_follow &= is_text[:, None] & (is_text & is_news)[later]
    alike, same_note = vectors @ vectors[later].T, notes[:, None] == notes[later]
    # "The result above was wrong" takes its subject from the lines beside it.
    around = alike
    for beside in ((later + by) % count for by in (-3, -2, -1, 1)):
        is_own = (notes[beside] == notes[later]) & ~same_note
        around = np.maximum(around, vectors @ vectors[beside].T * is_own)
    words = _shared([content_words(s.headed_line) for s in sentences], later)
    drugs = _shared([drug_names(s.line) for s in sentences], later) > 0
    has_drug = np.array([bool(drug_names(s.line)) for s in sentences])
    opens = rows[:, -2] > 0
    is_addendum = (opens | np.roll(opens, 1) & (np.roll(notes, 1) == notes))[later]
    is_short, score = np.bincount(notes)[notes[later]] <= _SHORT_NOTE, takes_back[later]
    # A sentence mostly takes back the one that it is most like.
    behind = [own - np.where(can_follow, own, 0).max(axis=0) for own in (alike, around, words)]
    features = [
        *(alike, around, words, *behind, drugs, has_drug[:, None] & has_drug[later] & ~drugs),
        *(alike > 0.97, same_note, same_note & is_addendum, ~same_note & is_addendum),
        *(score, np.minimum(score, 0), np.log(np.maximum(can_follow.sum(axis=0), 1))),
        *(sigmoid(score) * own for own in (around, behind[0], behind[1], same_note)),
        *(is_short & ~same_note, has_drug[:, None] & ~has_drug[later]),
    ]
    return later, can_follow, np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)


def _shared(terms: Sequence[frozenset[str]], later: np.ndarray) -> Floats:
    """For each two sentences, their common terms, of which the rare count most."""
    columns = {term: place for place, term in enumerate(set().union(*terms))}
    holds = np.zeros((len(terms), len(columns)), np.float32)
    for row, own in zip(holds, terms, strict=True):
        row[[columns[term] for term in own]] = 1
    return np.asarray(np.log1p(holds / np.maximum(holds.sum(axis=0) - 1, 1) @ holds[later].T))


def link_amendments(sentences: Sequence[Sentence], encoder: Encoder) -> None:
    probes, rows = shipped_probes(), sentence_rows(sentences, encoder)
    takes_back = rows @ probes.takes_back[:-1] + probes.takes_back[-1]
    later, can_follow, pairs = pair_rows(sentences, rows, takes_back)
    likely = can_follow * sigmoid(pairs @ probes.amends[:-1] + probes.amends[-1])
    for sentence, own in zip(sentences, likely, strict=True):
        found = [sentences[later[at]].id for at in np.argsort(-own)[:_MOST] if own[at] >= _LEAST]
        sentence.read_with = list(dict.fromkeys([*sentence.read_with, *found]))
