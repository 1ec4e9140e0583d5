"""Runs of text to paragraphs, and paragraphs to the layout that the sentence splitter reads."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from ehrqa.inputs.documents import characters
from ehrqa.inputs.documents.document import Unreadable
from ehrqa.inputs.documents.limits import MAX_CHARS, Budget
from ehrqa.reasons import Skip

_LONGEST_HEADING = 60
_DEEPEST_ITEM = 9
_LONGEST_JOINED_ITEM = 200  # A longer one may be a whole note, and keeps its line breaks.
_GAP = "\0"  # where words were struck out, or a superscript ended
_TYPED_BULLET = re.compile(rf"[{characters.BULLETS}]\s+")


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    TABLE = auto()


class Block(NamedTuple):
    kind: Kind
    text: str
    level: int = 0  # From 1. A heading without one goes under the last that has one.
    bold: bool = False


class Look(NamedTuple):
    bold: bool = False
    raised: bool = False
    struck: bool = False
    verbatim: bool = False
    font: str = ""


class Flow:
    """The blocks of a document, or of one cell."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.blocks: list[Block] = []
        self.budget = budget or Budget(MAX_CHARS)
        self._runs: list[tuple[str, Look]] = []

    def add(self, text: str, look: Look) -> None:
        if look.struck:  # "Take" and "2 mg" must not close up, but a struck letter leaves no gap.
            self._runs.append((_GAP if re.search(r"\s", text) else "", Look()))
        else:
            self.budget.spend(len(text))
            self._runs.append((characters.plain(characters.as_shown(text, look.font)), look))

    def end(self, kind: Kind = Kind.PARAGRAPH, level: int = 0) -> bool:
        """Ends the paragraph, and says whether it held any text."""
        runs, self._runs = self._runs, []
        if not (text := _joined(runs)):
            return False
        if kind is Kind.PARAGRAPH and "\n" not in text and (bullet := _TYPED_BULLET.match(text)):
            kind, level, text = Kind.ITEM, 1, text[bullet.end() :]
        bold = all(look.bold for run, look in runs if run.strip(_GAP + " \t\n:"))
        self.blocks.append(Block(kind, text, level, bold))
        return True


def _joined(runs: list[tuple[str, Look]]) -> str:
    parts = []
    for raised, group in groupby(runs, lambda run: run[1].raised):
        part = "".join(text for text, _ in group)
        parts.append(characters.raised(part) + _GAP if raised else part)
    text = re.sub(r"(?<=\w)\0+(?=\w)", " ", "".join(parts)).replace(_GAP, "")
    if not any(look.verbatim for _, look in runs):
        text = re.sub(r"[ \t]{2,}", lambda gap: "\t" if "\t" in gap[0] else " ", text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n"))).strip()


def reads_as_heading(text: str) -> bool:
    """A sentence or a "Label: value" in bold is a finding that someone stressed."""
    return (
        len(text) <= _LONGEST_HEADING
        and not re.search(r"[.!]$|:\s*\S|\n", text)
        and any(map(str.isalpha, text))
    )


def render(blocks: Iterable[Block], *, has_pictures: bool = False) -> str:
    parts: list[str] = []
    section, previous = 0, None
    for kind, text, level, bold in blocks:
        if kind is Kind.HEADING or (kind is Kind.PARAGRAPH and bold and reads_as_heading(text)):
            section = level or section
            text = f"{'#' * min(level or section + 1, 6)} {' '.join(text.split())}"
        elif kind is Kind.ITEM:
            text = text if len(text) > _LONGEST_JOINED_ITEM else " ".join(text.split())
            text = f"{'  ' * (min(level, _DEEPEST_ITEM) - 1)}- {text}"
        if parts:
            parts.append("\n" if kind is previous is Kind.ITEM else "\n\n")
        parts.append(text)
        previous = kind
    if has_pictures and not parts:
        raise Unreadable(Skip.SCANNED)
    return "".join(parts)
