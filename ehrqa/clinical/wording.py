"""Clinical shorthand as plain English, which rules, BM25 and the entailment model read better."""

import calendar
import re
import tomllib
from functools import lru_cache
from pathlib import Path

import Stemmer

from ehrqa.clinical.quantities import quantities
from ehrqa.records import one_line

# The first stage ranks by `plain`, so its output must not change. Add terms to vocabulary.toml.
ENTRIES = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text(encoding="utf-8"))
_GLOSSARY: dict[str, str] = {
    term.capitalize(): meaning for term, meaning in ENTRIES.items() if term.islower()
} | ENTRIES
_TERM = re.compile(
    rf"(?<![\w'])(?:{'|'.join(map(re.escape, sorted(_GLOSSARY, key=len, reverse=True)))})(?![\w'])"
)
_SPANS = {"h": "hours", "d": "days", "w": "weeks"}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"’", "'"),
        (r"[–−]", "-"),
        (r"[µμ]g\b", "mcg"),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?i)\b([btq])\.i\.d\b\.?", r"\1id"),
        (r"(?i)\bp\.r\.n\b\.?", "prn"),
        (r"(?i)\bq\.?h\.s\b\.?", "qhs"),
        (r"(?i)\bq\.d\b\.?", "qd"),
        (r"(?i)\bp\.o\b\.?", "po"),
        (r"(?i)\bq\.? ?(?=\d)", "every "),
        (r"\bHD ?#? ?(?=\d)", "hospital day "),
        (r"\bPOD ?#? ?(?=\d)", "postoperative day "),
        (r"\bPPD ?#? ?(?=\d)", "postpartum day "),
        (r"\bx ?(?=\d[\d.-]* ?(?:[hdw]|hrs?|hours?|days?|wks?|weeks?|mos?|months?)\b)", "for "),
        (r"\bx(?=\d)", "x "),
        (r"(?<=\d)(?=(?:hrs?|wks?|mos?|yrs?|mins?|yo)\b)", " "),
        (r"(?<=\d) ?[uU]\b(?!/)", " units"),
        (r"(?<=\d) ?L\b", " liters"),
        (r"(?<=/)L\b", "liter"),
        (r"(?<=\d) ?[kK]\b", "000"),
        (r"(?<=[A-Za-z]) 2/2 (?!bottles|sets|blood|cultures)", " due to "),
        (r"(?i)\b(stage|grade|class|type) IV\b", r"\1 4"),
        (r"(?i)\b(stage|grade|class|type) III\b", r"\1 3"),
        (r"(?i)\b(stage|grade|class|type) II\b", r"\1 2"),
        (r"(?i)\bvitamin K\b", "vitamin k"),
        (r" ?(?:->|→) ?", " to "),
        (r"~ ?", "about "),
        (r"(?:>=|≥) ?", "at least "),
        (r"(?:<=|≤) ?", "at most "),
        (r"> ?", "more than "),
        (r"< ?", "less than "),
    ]
]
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
_MONTH_AND_DAY = r"(?P<month>1[0-2]|0?[1-9])[/-](?P<day>3[01]|[12]\d|0?[1-9])\b"
_NUMERIC_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"\b(?P<year>\d{{4}})-{_MONTH_AND_DAY}",
        rf"(?<![\d./]){_MONTH_AND_DAY}[/-](?P<year>\d{{4}})\b",
        rf"(?:(?<=\b[Oo]n )|(?<=\buntil )|(?<=\bthrough ))(?=\d+/)"
        rf"{_MONTH_AND_DAY}(?![./]\d| ?(?:liter|tab|mg|NS))",
    )
]
_NOTE_DATE = re.compile(r"^\((\d{4}-\d\d-\d\d)\) ")
_ACRONYM = re.compile(r"\b([A-Z]{3,5})s?\b")
_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z][a-z0-9]*")
_FILLER = frozenset(
    """a about after also an and are as at be because been before being but by can could did do
    does due during for from had has have if in into is it its may must of on or patient s should
    since so than that the their then there these they this those to until was were when which
    while who will with would""".split()  # noqa: SIM905
)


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
    return _ACRONYM.sub(lambda acronym: _spelled_out(acronym[1], claim) or acronym[0], premise)


def _spelled_out(acronym: str, claim: str) -> str | None:
    """No glossary has every acronym, but the claim may have the words that it stands for."""
    if acronym in _GLOSSARY or acronym in claim:
        return None
    initials = r"[ -](?:of |and )?".join(rf"{letter}[a-z]{{3,}}" for letter in acronym)
    words = re.search(rf"\b{initials}", claim, re.IGNORECASE)
    return words[0] if words else None


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Spell out shorthand, and call the patient "the patient" whether it says you, he or she."""
    text = _TERM.sub(lambda term: _GLOSSARY[term[0]], without_notation(text))
    # Once a relative is named, "she" may no longer be the patient.
    relative = found.start() if (found := _RELATIVE.search(text)) else len(text)
    text = _PERSON.sub(lambda person: _third_person(person, person.start() < relative), text)
    return text[:1].upper() + text[1:]


def without_notation(text: str) -> str:
    """Symbols, numeric dates and forms such as "q6h" or "x3d" in words."""
    text = one_line(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = re.sub(r"(?<=\d) ?([hdw])\b(?!/)", lambda span: " " + _SPANS[span[1]], text)
    for pattern in _NUMERIC_DATES:
        text = pattern.sub(_spelled_date, text)
    return text


def _spelled_date(date: re.Match[str]) -> str:
    year = f", {date['year']}" if "year" in date.groupdict() else ""
    return f"{calendar.month_name[int(date['month'])]} {int(date['day'])}{year}"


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
