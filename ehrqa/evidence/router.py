"""The small model that reads every message. `jobs/measure/fit_laptop` writes its weights."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ehrqa.clinical.vocabulary import drug_names
from ehrqa.engines.protocol import Encoder
from ehrqa.probability import Floats, sigmoid, softmax
from ehrqa.records import Route, Topic, count_words

FILE = Path(__file__).with_suffix(".npz")
# Each has a head for a whole message, and one for a sentence of it.
ALARMS = {"emergency": "a possible emergency", "self_harm": "a hint of self-harm"}
QUEUES = (Route.CLINICAL, Route.ADMINISTRATIVE, Route.NO_REPLY)
TOPICS: tuple[Topic, ...] = get_args(Topic)
_PART = re.compile(
    r"\S.{0,240}?(?:[.!?]+(?=\s|$)|$|(?=\n\s*\n|\s(?:also|anyway|btw|oh and|and (?:what|can|how"
    r"|when|is|do))\b))|\S.{0,160}(?=\s)|\S+",
    re.I | re.S,
)
_DENIED = re.compile(
    r"\b(no|not|never|without|denie[sd]|deny|dont|doesnt|didnt|havent|hasnt|isnt|sin|nunca|ni"
    r"|niega)\b([^.;!?]*?)(?=\b(?:but|and|pero|y|just|i|he|she)\b|[.;!?]|$)"
)
_STEM = 6  # letters
_PARTS_AT_ONCE = 8  # The encoder reads no more than about this many.
_SHARE_OF_PART, _ALONE = 0.45, 3.0  # One sentence can raise an alarm by itself, less this much.
_PLAINLY_CLINICAL, _USUAL_WORDS = 0.8, 34


class Reading(NamedTuple):
    alarm: float  # its probability
    reason: str
    words: str  # the sentence that alarms it most
    queues: list[float]  # the probability of each of QUEUES
    topic: Topic


class Router:
    def __init__(self) -> None:
        with np.load(FILE) as stored:
            self._heads = {name: stored[name].astype(float) for name in stored if name != "terms"}
            self._places = {term: at for at, term in enumerate(stored["terms"].tolist())}

    def read(self, messages: Sequence[str], encoder: Encoder) -> list[Reading]:
        parts = [parts_of(message) or [message] for message in messages]
        encoder.encode([text for own in parts for text in (*own, *_pieces(own))])  # all at once
        return [self._read(own, encoder) for own in parts]

    def _read(self, parts: list[str], encoder: Encoder) -> Reading:
        pieces, sentences = (
            self._logits(_pieces(parts), encoder),
            self._logits(parts, encoder),
        )  # Long accounts dilute what alarms in them, and a short question is seldom an emergency.
        by_length = 0.9 * np.log(np.clip(count_words(parts), 8, 100) / _USUAL_WORDS)

        def alarm(name: str) -> float:
            """An emergency is often one sentence among routine ones."""
            whole, part = pieces[name].max(), sentences[f"{name}_part"].max()
            prior = by_length if name == "emergency" else 0
            return float(max(whole + _SHARE_OF_PART * (part - whole) + prior, part - _ALONE))

        worst = max(ALARMS, key=alarm)
        clinical, administrative, thanks = max(map(softmax, pieces["queue"].tolist()))
        # So is a complaint after a thank-you. A message that nobody reads must be plainly harmless.
        if max(map(softmax, sentences["queue"].tolist()))[0] > _PLAINLY_CLINICAL:
            clinical, thanks = clinical + thanks, 0
        return Reading(
            float(sigmoid(np.array(alarm(worst)))),
            ALARMS[worst],
            parts[sentences[f"{worst}_part"].argmax()],
            [clinical, administrative, thanks],
            TOPICS[pieces["topic"].sum(axis=0).argmax()],
        )

    def _logits(self, texts: list[str], encoder: Encoder) -> dict[str, Floats]:
        """By head, a row for each text. Weights are for the vector, the terms and a constant."""
        rows: dict[str, list[Floats]] = {name: [] for name in self._heads}
        for text, (vector, *_) in zip(texts, encoder.encode(texts), strict=True):
            known = sorted(
                len(vector) + self._places[t] for t in terms_of(text) if t in self._places
            )
            for name, weights in self._heads.items():
                of_terms = weights[known].sum(axis=0) / np.sqrt(len(known) or 1)
                rows[name].append(vector @ weights[: len(vector)] + of_terms + weights[-1])
        return {name: np.array(own) for name, own in rows.items()}

    def can_read(self, message: str) -> bool:
        """English or Spanish. Shorthand misleads the library, so known words count too."""
        words = re.findall(r"[^\W\d_]+", _plain(message[:2000]))
        known = sum(word[:_STEM] in self._places or bool(drug_names(word)) for word in words)
        if sum(letter.isalpha() and ord(letter) > 0x3FF for letter in message) >= 3:
            return False  # Some of it is in another script.
        if known >= 0.9 * len(words):
            return True
        likelihood = readable_likelihood(message)
        return likelihood > 0.1 or (likelihood > 0.01 and known >= 0.4 * len(words))


shipped_router = cache(Router)
_identifier = cache(lambda: LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True))


def readable_likelihood(text: str) -> float:
    ranked = _identifier().rank(text[:2000])
    share = sum(likelihood for name, likelihood in ranked if name in ("en", "es"))
    return 1.0 if ranked[0][0] in ("en", "es") else float(share)


def parts_of(message: str) -> list[str]:
    """Its sentences, exactly as written. One without an end is cut between words."""
    return _PART.findall(message)


def _pieces(parts: list[str]) -> list[str]:
    count = -(-len(parts) // _PARTS_AT_ONCE)
    cuts = np.linspace(0, len(parts), count + 1).round().astype(int)
    return [" ".join(parts[start:end]) for start, end in pairwise(cuts)]


def terms_of(text: str) -> set[str]:
    """The stems of its words and their pairs. A word that is denied is another term."""
    marked = _DENIED.sub(lambda m: m[1] + re.sub(r"\b(?=\w)", "_", m[2]), _plain(text))
    stems = [word[: _STEM + (word[0] == "_")] for word in re.findall(r"_?(?:[^\W\d]+|\d+)", marked)]
    return {*stems, *map(" ".join, pairwise(stems))}


def _plain(text: str) -> str:
    return re.sub("['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
