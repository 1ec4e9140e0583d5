"""The blocks of a note with their marks and markup read."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.grids import Row, cells
from ehrqa.charts.splitting.layout import Block
from ehrqa.charts.splitting.marks import FINISHED, PAGE, RULE, framed, split_mark, undecorated

_MARKDOWN = re.compile(r"(#{1,6}) (?!.*(?:[a-z]{3}\. |: \S|\.$))(.{1,120}?)[ #]{0,8}")
_LABEL = re.compile(r"([^\W\d][^:.;!?]{0,60}?) ?(:(?!\d\d)| [–—-](?= ))")


class Style(Enum):
    MARKDOWN = auto()
    DECORATED = auto()  # bold, framed or underlined
    COLON = auto()
    CAPITALS = auto()
    PLAIN = auto()


@dataclass
class Entry:
    block: Block
    sentences: list[str]  # without the mark and decoration
    mark: str = ""
    style: Style | None = None  # if all of it is a heading
    level: int = 0  # of a Markdown heading
    is_rule: bool = False
    is_page: bool = False  # a page's number

    @property
    def text(self) -> str:
        return self.sentences[0]

    @property
    def name(self) -> str:
        return self.text.rstrip(" :.")

    @property
    def is_listed(self) -> bool:
        return bool(self.mark or self.block.row)

    @property
    def is_detail(self) -> bool:
        """A line about the item above it, such as "Reaction: hives" or "Take 1 tablet"."""
        about = cues.DETAIL.search(self.label or "") or re.match(r"Take (\d|one|two)", self.text)
        return bool(about) and not self.mark

    @property
    def is_clause(self) -> bool:
        """It tells something whole, as "She was told not to drive" does."""
        told = cues.SUBJECT.match(self.text) and cues.VERB.search(self.text)
        return bool(told) and not (
            cues.OPEN_END.search(self.name) or cues.POINTS_ON.search(self.text)
        )

    @property
    def finished(self) -> bool:
        return bool(FINISHED.search(self.sentences[-1][-2:]))

    @property
    def label(self) -> str | None:
        return label(self.text)

    def deeper_than(self, other: "Entry") -> bool:
        # One space is a slip, or lines up " 9." with "10.".
        return self.block.indent >= other.block.indent + 2


def label(sentence: str) -> str | None:
    """The start of "Family history: none" or "FHx - none"."""
    found = _LABEL.match(sentence)
    if not found or (found[2] != ":" and not cues.names_section(found[1])):
        return None
    return found[1]


def entries(note: str, blocks: list[Block], sentences: list[list[str]]) -> list[Entry]:
    return [_entry(note, *pair) for pair in zip(blocks, sentences, strict=True)]


def without_pages(outline: list[Entry]) -> list[Entry]:
    """Also closes the gap where a page ends inside a list."""
    kept: list[Entry] = []
    for previous, entry in pairwise([None, *outline]):
        if not entry or entry.is_page:
            continue
        resumes = previous and previous.is_page and kept and entry.mark == kept[-1].mark
        if resumes and (entry.mark or all(cues.DOSE.search(e.text) for e in (entry, kept[-1]))):
            entry.block = entry.block._replace(after_blank=kept[-1].block.after_blank)
        kept.append(entry)
    return kept


def leads_list(entry: Entry, following: Entry | None) -> bool:
    """Whether a list or table of another shape begins straight after it."""
    if not following or following.level or following.is_rule or entry.block.row:
        return False
    if following.block.row and not entry.mark:
        return True
    other_mark = following.mark not in ("", "#", entry.mark) and not entry.deeper_than(following)
    outranks = entry.mark in ("", "#", ">", "1", "A") or following.mark in ("○", "◦", "o")
    begins = following.block.number in (None, 1)
    return following.deeper_than(entry) or (other_mark and outranks and begins)


def _entry(note: str, block: Block, sentences: list[str]) -> Entry:
    line = note[block.start : block.end]
    if RULE.fullmatch(line):
        return Entry(block, sentences, is_rule=True)
    if PAGE.fullmatch(line):
        return Entry(block, sentences, is_page=True)
    if block.row in (Row.HEADER, Row.GROUP):
        return Entry(block, [" | ".join(cells(line)), *sentences[1:]])
    plain = [undecorated(sentence) for sentence in sentences]
    if len(plain) == 1 and not block.row:
        if found := _MARKDOWN.fullmatch(line[:200]):
            return Entry(block, [undecorated(found[2])], "", Style.MARKDOWN, len(found[1]))
        if framed(line) and not FINISHED.search(plain[0]) and not label(plain[0].rstrip(":")):
            return Entry(block, plain, style=Style.DECORATED)
    mark, text = split_mark(plain[0])
    return Entry(block, [undecorated(text), *plain[1:]], mark)
