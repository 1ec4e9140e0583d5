"""The chart ranker's features: what kind of statement a sentence is, and how well it matches.

Model files hold weights by name, so a released feature never changes: add a new one at the end of
`ranking.FEATURES`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import Stemmer
from numpy.typing import ArrayLike

from ehrqa.charts.messages import with_thread
from ehrqa.charts.search import ChartIndex, encoder_line
from ehrqa.clinical import cues
from ehrqa.clinical.language import is_english
from ehrqa.clinical.vocabulary import drug_names, spelled_out
from ehrqa.clinical.wording import in_charts_words
from ehrqa.engines.protocol import Encoder, Encoding
from ehrqa.evidence.probes import linear
from ehrqa.probability import Floats
from ehrqa.records import Case, Sentence

_CUES = {
    "stop": cues.STOP,
    "change": cues.CHANGE,
    "listed": cues.COPIED,
    "settled": cues.SETTLED,
    "awaited": cues.AWAITED,
    "tentative": cues.TENTATIVE,
    "relative": cues.RELATIVE,
    "narrated": cues.NARRATED,
    "test": cues.TEST,
    "finding": cues.FINDING,
    "time": re.compile(r"\b(?:days?|weeks?|months?|years?|until|\d{4})\b|[a-z]{3,} \d\d?\b(?! ?m)"),
    "dose": re.compile(r"\d ?(?:mg|mcg|g|units?|ml|tabs?|tablets?|puffs?)\b"),
}
_SHARPNESS = 0.08  # A match that is this much worse counts 1/e as much.
_CHATTER = frozenset(
    """a about after again all already also am an and any anything are as ask at back be because
    been before being but by can cant could d did didnt do doctor does doesnt doing done dont dr
    ever for from get go going got had has have he hello her here hey hi him his how i id if im in
    into is it its ive just know let like ll m many me mine much my need no not now of ok okay on
    one or our out please question quick re really remember remind s said say says she should so
    some still supposed sure t tell than thank thanks that thats the their them then there these
    they thing things think this those thought to told too up us ve want wanted was we went were
    what whats when where which who why will with wondering would yet you your""".split()  # noqa: SIM905
)
# The patient's name is all over the chart, and says nothing of what is asked.
_NAME = re.compile(r"\b(?:Mrs?|Ms|Miss)\b\.? (?:[A-Z][\w-]+ ?){1,3}(?:['’]s ?)?")
_PERSONAL = re.compile(r"\b(?:i|im|ive|me|my|we|our|you|your|mom|dad|he|she|his|her)\b", re.I)
_CLINICIANS_LENGTH = 6  # words. "Scan back yet?" is a patient's.
_ASKS_RESULT = re.compile(
    r"\b(?:results?|show(?:ed)?|f[io]u?nd|c[ao]me (?:back|out)|back yet|numbers?|levels?|scores?"
    r"|report|turn(?:ed)? out|what (?:was|were|did)|how (?:was|were|did)|how'?s my|what'?s my"
    r"|pass|positive|negative|normal|do i have|pick up)\b"
)
_ASKS_WHEN = re.compile(r"\b(?:when|what (?:day|date|time)|how (?:long|soon|often))\b")
_ASKS_DOSE = re.compile(r"\b(?:how (?:much|many)|doses?|dosage|strength|mg|milligrams?|units)\b")


def _days_of(sentences: Sequence[Sentence]) -> Floats:
    """The place of each sentence's day among the chart's. Copied text is as old as its source."""
    days = [sentence.copied_from or sentence.date or "" for sentence in sentences]
    return np.unique(days, return_inverse=True)[1].astype(np.float64)


def _traits(sentences: Sequence[Sentence]) -> dict[str, Floats]:
    cued = np.array([_cues_in(sentence.headed_line) for sentence in sentences])
    day, overruling = _days_of(sentences), {sentence.outdated_by for sentence in sentences}
    columns: dict[str, ArrayLike] = {
        "recency": (day + 1) / (day.max() + 1),
        "oldest": (day == 0) & (day.max() > 0),
        "length": [np.log1p(min(len(sentence.line.split()), 30)) for sentence in sentences],
        "outdated": [bool(sentence.outdated_by) for sentence in sentences],
        "overrules": [sentence.id in overruling for sentence in sentences],
    } | dict(zip(_CUES, cued.T, strict=True))
    found = {name: np.asarray(column, dtype=np.float64) for name, column in columns.items()}
    return found | {
        "no_result": np.maximum(found["test"], found["awaited"]) * (1 - found["finding"])
    }


@lru_cache(maxsize=8192)
def _cues_in(line: str) -> list[bool]:
    text = spelled_out(line).lower()
    return [bool(cue.search(text)) for cue in _CUES.values()]


class Matcher:
    def __init__(self, case: Case, encoder: Encoder, question_probe: Sequence[float]) -> None:
        sentences = case.sentences
        lines = [encoder_line(sentence) for sentence in sentences]
        self._encoder, self._encodings = encoder, encoder.encode(lines)
        self._probe = question_probe
        self._text = " ".join(lines).lower()
        self._vectors = np.array([line.vector for line in self._encodings], dtype=np.float64)
        self._stems = [set(_stems(tuple(line.words))) for line in self._encodings]
        # Each line's words follow a row of zeros, so that a line with none matches nothing.
        blank = np.zeros((1, self._vectors.shape[1]), np.float32)
        self._words = np.concatenate(
            [rows for e in self._encodings for rows in (blank, e.word_vectors)]
        )
        self._starts = np.cumsum([0, *(len(line.words) + 1 for line in self._encodings[:-1])])
        self._drugs = [drug_names(line) for line in lines]
        self._traits = _traits(sentences)
        self._says_something = np.array([not sentence.is_heading for sentence in sentences])
        self._day = _days_of(sentences)
        self._note = np.unique([s.note_id or "" for s in sentences], return_inverse=True)[1]
        self._index = ChartIndex(sentences)
        is_long = len(case.asked.split()) >= _CLINICIANS_LENGTH
        self._is_impersonal = (
            is_long and is_english(case.asked) and not _PERSONAL.search(case.asked)
        )
        self._message = self._vectors @ self._read(with_thread(case.asked, case))[1].vector

    def features(self, ask: str) -> dict[str, Floats]:
        text, encoding = self._read(ask)
        cosine = self._vectors @ encoding.vector
        found = self._traits | self._word_by_word(encoding) | self._kinds(text)
        match = np.where(self._says_something, (cosine + found["words"]) / 2, -1)
        strength = np.exp((match - match.max()) / _SHARPNESS)
        found |= {
            "cosine": cosine,
            "cosine_gap": cosine - cosine.max(where=self._says_something, initial=0),
            "words_gap": found["words"] - found["words"].max(),
            "message_gap": self._message - self._message.max(),
            "strength": strength,
            "usual_question": np.full(len(match), linear(self._probe, encoding.vector)),
            "rank": np.log1p(np.argsort(np.argsort(-match, kind="stable"))),
        }
        found["bm25"], found["bm25_passage"], _ = self._index.scores(text)
        # A clinician asks in the chart's own terms, so a term that is missing counts for more.
        found["impersonal"] = np.full(len(match), float(self._is_impersonal))
        for name in ("chart_has", "words", "exact", "bm25", "recency"):
            found[f"impersonal_{name}"] = self._is_impersonal * found[name]
        return found | self._surroundings(strength)

    def _read(self, question: str) -> tuple[str, Encoding]:
        question = spelled_out(_NAME.sub("", question))
        text = in_charts_words(question, self._text, set().union(*self._drugs))
        return text, self._encoder.encode([text])[0]

    def _word_by_word(self, ask: Encoding) -> dict[str, Floats]:
        """A question's word weighs by how rare it is here, and by its share of the meaning."""
        size = len(self._encodings)
        kept = [at for at, word in enumerate(ask.words) if word not in _CHATTER]
        vectors, stems = ask.word_vectors[kept], _stems(tuple(ask.words[at] for at in kept))
        exact = np.array([[stem in own for own in self._stems] for stem in stems]).reshape(-1, size)
        soft = np.maximum.reduceat(vectors @ self._words.T, self._starts, axis=1)
        rarity = np.log((size + 20) / (exact.sum(axis=1) + 0.5)) / np.log(2 * size + 40)
        salience = np.maximum(vectors @ ask.vector, 0) ** 2
        weight = salience * rarity / ((salience * rarity).sum() + 1e-9)
        peak = soft.max(axis=1, keepdims=True)
        salient = (salience / (salience.max(initial=0) + 1e-9))[:, None]
        return {
            "words": weight @ soft,
            "exact": weight @ exact,
            "shared": np.log1p(rarity @ exact),
            "owns": (rarity[:, None] * soft * np.exp((soft - peak) / _SHARPNESS)).max(0, initial=0),
            "lacks": (salient * (1 - soft)).max(axis=0, initial=0),
            "chart_has": np.full(size, weight @ peak[:, 0]),
            "chart_has_exact": np.full(size, weight @ exact.any(axis=1)),
            "chart_lacks": np.full(size, (salient * (1 - peak)).max(initial=0)),
            "chart_size": np.full(size, np.log(min(size, 100))),
        }

    def _kinds(self, ask: str) -> dict[str, Floats]:
        """Whether a sentence gives the kind of thing that is asked for."""
        own, drugs = self._traits, drug_names(ask)
        result, when, dose = (
            bool(p.search(ask.lower())) for p in (_ASKS_RESULT, _ASKS_WHEN, _ASKS_DOSE)
        )
        same_drug = np.array([bool(drugs & named) for named in self._drugs]) * 1.0
        any_drug = np.array([bool(drugs and named) for named in self._drugs]) * 1.0
        return {
            "drug": same_drug,
            "other_drug": any_drug - same_drug,
            "drug_order": same_drug * np.maximum(own["stop"], own["change"]),
            "result_given": result * own["finding"],
            "result_missing": result * (1 - own["finding"]),
            "result_awaited": result * own["no_result"],
            "time_given": when * own["time"],
            "time_missing": when * (1 - own["time"]),
            "dose_given": dose * own["dose"],
            "dose_missing": dose * (1 - own["dose"]),
        }

    def _surroundings(self, strength: Floats) -> dict[str, Floats]:
        """The best matches near a sentence, and in the notes before and after its own."""
        places = np.arange(len(strength))
        in_note = strength * (self._note[:, None] == self._note)
        distance = places[:, None] - places
        alike = self._vectors @ self._vectors.T
        fresh = strength * (1 - np.maximum(self._traits["outdated"], self._traits["listed"]))
        is_later, is_earlier = self._day[:, None] < self._day, self._day[:, None] > self._day
        neighbours = {
            "previous": in_note * (distance == 1),
            "next": in_note * (distance == -1),
            "nearby": in_note * (abs(distance) <= 3) * (distance != 0),
            "note": in_note,
            "later": fresh * is_later,
            "later_alike": np.sqrt(fresh) * alike * is_later,
            "earlier_alike": np.sqrt(strength) * alike * is_earlier,
        }
        return {name: values.max(axis=1) for name, values in neighbours.items()}


@lru_cache(maxsize=8192)
def _stems(words: tuple[str, ...]) -> list[str]:
    stems: list[str] = Stemmer.Stemmer("english").stemWords(words)
    return stems
