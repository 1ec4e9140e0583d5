"""A sentence in the one form in which it is compared, and a patient's words in the chart's."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

import Stemmer

from ehrqa.clinical.quantities import quantities
from ehrqa.clinical.vocabulary import DEFAULT, spelled_out
from ehrqa.records import one_line

_PERSON = re.compile(
    r"\b(?:(?P<owner>your|his|the patient's|her(?= (?!to\b|a\b|an\b|the\b|on\b|in\b|with\b)\w))"
    r"|(?:the patient|patient|you|he|she|him|her)(?P<verb> are| were| have|'re|'ve|'ll)?)\b",
    re.IGNORECASE,
)
_VERBS = {
    " are": " is",
    " were": " was",
    " have": " has",
    "'re": " is",
    "'ve": " has",
    "'ll": " will",
}
_RELATIVE = re.compile(
    r"\b(?:mother|father|sister|brother|wife|husband|partner|daughter|son|aunt|uncle|grand[mf]\w+)\b",
    re.IGNORECASE,
)
_NOTE_DATE = re.compile(r"^\((\d{4}-\d\d-\d\d)\) ")
_ACRONYM = re.compile(r"\b([A-Z]{3,5})s?\b")
_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z][a-z0-9]*")
_FILLER = frozenset(
    """a about after also an and are as at be because been before being but by can could did do
    does due during for from had has have if in into is it its may must of on or patient s should
    since so than that the their then there these they this those to until was were when which
    while who will with would""".split()  # noqa: SIM905
)
_FILE = tomllib.loads(Path(__file__).with_name("lay.toml").read_text(encoding="utf-8"))
_KINDS = {re.compile(rf"\b(?:{lay})\b"): re.compile(drugs) for lay, drugs in _FILE["drugs"].items()}
_ANY_KIND = re.compile(rf"\b(?:{'|'.join(_FILE['drugs'])})\b")
_WORDS = {re.compile(rf"\b(?:{lay})\b"): terms for lay, terms in _FILE["words"].items()}
_MOST_ADDED = 3


def undated(text: str) -> str:
    """A sentence without the date of its note."""
    return _NOTE_DATE.sub("", one_line(text))


def note_date(text: str) -> str:
    """The date of a sentence's note, or nothing."""
    return date[1] if (date := _NOTE_DATE.match(text)) else ""


def as_premise(sentences: list[str], claim: str) -> str:
    """Cited sentences as one text, to be read against this claim."""
    # A note's date only distracts the model, unless the claim gives a date too.
    date = r"On \1: " if quantities(plain(claim)).dates or re.search(r"\b\d{4}\b", claim) else ""
    premise = " ".join(_NOTE_DATE.sub(date, one_line(sentence)) for sentence in sentences)
    return _ACRONYM.sub(lambda acronym: _long_form(acronym[1], claim) or acronym[0], premise)


def _long_form(acronym: str, claim: str) -> str | None:
    """No list has every acronym, but the claim may have the words that it stands for."""
    if acronym in DEFAULT.shorthand or acronym in claim:
        return None
    initials = r"[ -](?:of |and )?".join(rf"{letter}[a-z]{{3,}}" for letter in acronym)
    words = re.search(rf"\b{initials}", claim, re.IGNORECASE)
    return words[0] if words else None


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Spell out shorthand, and call the patient "the patient" whether it says you, he or she."""
    text = spelled_out(text)
    # Once a relative is named, "she" may no longer be the patient.
    relative = found.start() if (found := _RELATIVE.search(text)) else len(text)
    text = _PERSON.sub(lambda person: _third_person(person, person.start() < relative), text)
    return text[:1].upper() + text[1:]


def _third_person(person: re.Match[str], surely_patient: bool) -> str:
    if not surely_patient and not person[0].lower().startswith("you"):
        return person[0]
    if person["owner"]:
        return "the patient's"
    return "the patient" + _VERBS.get((person["verb"] or "").lower(), "")


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    words = [word for word in _WORD.findall(plain(undated(text)).lower()) if word not in _FILLER]
    return frozenset(Stemmer.Stemmer("english").stemWords(words))


def classes_in(text: str, drugs: Collection[str]) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each class of drugs that the lower-case text names, with those of `drugs` that are in it."""
    for name, kind in _KINDS.items() if drugs and _ANY_KIND.search(text) else ():
        if found := name.search(text):
            yield found, [drug for drug in sorted(drugs) if kind.fullmatch(drug)]


def drugs_meant(text: str, drugs: Collection[str]) -> list[str]:
    return sorted({drug for _, members in classes_in(text, drugs) for drug in members})


def in_charts_words(question: str, chart: str, drugs: Collection[str]) -> str:
    """The question, with the lower-case chart's own words in brackets after the lay ones."""
    added: dict[int, list[str]] = {}
    lower = question.lower() if len(question.lower()) == len(question) else question
    for lay in (*_KINDS, *_WORDS):
        if found := lay.search(lower):
            terms = _WORDS.get(lay) or drugs_meant(found[0], drugs)
            used = [t for t in terms if t not in lower and re.search(rf"\b{t}\b", chart)]
            added.setdefault(found.end(), used[:_MOST_ADDED])
    for end in sorted(filter(added.get, added), reverse=True):
        question = f"{question[:end]} ({', '.join(added[end])}){question[end:]}"
    return question
