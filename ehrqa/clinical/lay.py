"""From a patient's words to those of their chart."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path

_FILE = tomllib.loads(Path(__file__).with_name("lay.toml").read_text(encoding="utf-8"))
_KINDS = {re.compile(rf"\b(?:{lay})\b"): re.compile(drugs) for lay, drugs in _FILE["drugs"].items()}
_WORDS = {re.compile(rf"\b(?:{lay})\b"): terms for lay, terms in _FILE["words"].items()}
_MOST_ADDED = 3


def drugs_meant(text: str, drugs: Collection[str]) -> list[str]:
    """Those of `drugs` that are of a kind that the lower-case text names."""
    kinds = [members for lay, members in _KINDS.items() if lay.search(text)]
    return [drug for drug in sorted(drugs) if any(kind.fullmatch(drug) for kind in kinds)]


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
