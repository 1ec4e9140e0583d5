"""A note's lines, and which of their breaks were made by the margin."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.marks import (
    BULLET,
    FINISHED,
    LETTER,
    NUMBER,
    PAGE,
    RULE,
    framed,
    split_mark,
)
from ehrqa.charts.splitting.topics import topic_of

_NARROWEST_WRAP = 30
_FULL_LINE = 0.88  # of the wrap width; editors wrap raggedly, and names get redacted afterwards

HEADING = re.compile(
    r"#{1,6} (?P<markdown>[^.:]{1,60}):?"
    r"|\*\*(?P<bold>[^.*:]{1,60}):?\*\*:?"
    r"|(?P<capitals>[A-Z][A-Z&/,()'-]{2,30}(?: [A-Z&/,()'-]{1,30}){0,5}) ?:?"
    r"|(?P<colon>[A-Z][\w&/()'-]*(?: [\w&/()'-]+){0,4}) ?:"
)
LABEL = re.compile(r"([A-Z][\w&/()'-]{0,30}(?: [\w&/()'-]{1,30}){0,5}) ?:(?!\d)")
_LINKS = "and|are|as|at|but|by|for|from|in|including|is|of|on|or|than|that|to|was|were|which|with"
_DANGLING = re.compile(rf"(?:,|\b(?:{_LINKS}|an?|the|his|her|no|not|has|had|Drs?\.|Mrs?\.))$")
_NEW_SENTENCE = re.compile(r"[a-z]\. [A-Z][a-z]")
_LINKED = re.compile(rf"(?:{_LINKS})\b")


class Line(NamedTuple):
    start: int
    text: str
    after_blank: bool
    indent: int


def lines_of(note: str) -> Iterator[Line]:
    start, after_blank = 0, True
    # A file converted twice ends its lines in CR CR LF, which is still one line break.
    for line in note.replace("\r\r\n", " \r\n").splitlines(keepends=True):
        if text := line.strip():
            margin = line[: len(line) - len(line.lstrip())]
            yield Line(start + len(margin), text, after_blank, len(margin.expandtabs(4)))
        start, after_blank = start + len(line), not text


def wrap_width(lines: list[Line]) -> float | None:
    """The usual length of the lines that plainly break inside a sentence, if there are any."""
    lengths = [
        len(line.text)
        for line, following in pairwise(lines)
        if len(line.text) >= _NARROWEST_WRAP
        and not following.after_blank
        and not FINISHED.search(line.text[-2:])
        and (following.text[0].islower() or following.text.isupper())
        # A list in lower case has none of these.
        and (
            breaks_phrase(line.text, following.text)
            or ". " in following.text + " "
            or (line.text[0].isupper() and not line.text.isupper() and len(line.text) >= 60)
        )
    ]
    return median(lengths) if lengths else None


def breaks_phrase(previous: str, line: str) -> bool:
    if previous.isupper() and line.isupper():  # Some systems print everything in capitals.
        previous, line = previous.lower(), line.lower()
    return bool(_DANGLING.search(previous[-12:]) or _LINKED.match(line))


def begins_anew(opening: Line, previous: str, line: Line, width: float | None) -> bool:
    """Whether joining the line to the block that `opening` began would hide a list's edge."""
    text, marked = line.text, bool(split_mark(opening.text)[0])
    if BULLET.match(text) or RULE.fullmatch(text) or framed(text) or text.startswith("|"):
        return True
    if PAGE.fullmatch(text) or PAGE.fullmatch(previous):
        return True
    if previous.endswith(":"):
        in_prose = text[0].islower() or re.search(r"\. [\w ]{1,20}:$", previous[-30:])
        return not (width and in_prose and min(len(previous), len(text)) > 0.7 * width)
    if len(previous) < min(60, 0.7 * (width or 100)) and previous is opening.text and not marked:
        indented = line.indent >= opening.indent + 2 and ":" not in previous
        if indented or (topic_of(previous) and cues.names_section(previous)):
            return True
    if not text[0].isupper() or breaks_phrase(previous, text):
        return False
    if cues.names_section(text) or (LETTER.match(text) and FINISHED.search(previous[-2:])):
        return True
    outdented = line.indent <= opening.indent - 2 and (marked or len(previous) < 60)
    return outdented or (marked and line.indent <= opening.indent and bool(cues.ORDER.match(text)))


def wraps(previous: str, line: str, width: float | None, next_item: str) -> bool:
    """Whether the break between two lines was made by the margin and not by the writer."""
    room_needed = len(previous) + 1 + len(line.split(maxsplit=1)[0])
    full = width is not None and room_needed >= _FULL_LINE * width and len(previous) < 1.3 * width
    finished = bool(FINISHED.search(previous[-2:]))
    broken = breaks_phrase(previous, line)
    if item := NUMBER.match(line):
        # "a hemoglobin of\n9. She was given" is no list.
        return not finished and (
            broken or (full and item[1].isdigit() and item[1] not in ("1", next_item))
        )
    if LABEL.match(line) or HEADING.fullmatch(line):
        return broken or (full and not finished and previous.isupper() and ":" not in line)
    # A sentence that began within the line, in wrapped prose, goes on in lower case.
    resumes = (
        bool(width) and not finished and line[0].islower() and bool(_NEW_SENTENCE.search(previous))
    )
    return full or broken or resumes
