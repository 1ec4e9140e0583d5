"""A note's layout: which lines were only wrapped, and where paragraphs and sections begin."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

_NARROWEST_WRAP = 30
_FULL_LINE = 0.88  # of the wrap width; editors wrap raggedly, and names get redacted afterwards

_BULLET = re.compile(r"[•·●○◦▪■□‣*+–—-]+\s|[•·●○◦▪■□‣]|[*-][A-Za-z]|#+\s?[A-Za-z]|\[[ xX]?\]\s|\|")
_NUMBERED = re.compile(r"[#(]?(\d{1,2}|[a-z])[.)](?:\s|[A-Z][a-z])")
_RULE = re.compile(r"[-=_*~]{4,}")
_HEADING = re.compile(
    r"#{1,6} (?P<markdown>[^.:]{1,60}):?"
    r"|\*\*(?P<bold>[^.*:]{1,60}):?\*\*:?"
    r"|(?P<capitals>[A-Z][A-Z&/,()'-]{2,30}(?: [A-Z&/,()'-]{1,30}){0,5}) ?:?"
    r"|(?P<colon>[A-Z][\w&/()'-]*(?: [\w&/()'-]+){0,4}) ?:"
)
_TITLE_CASE = re.compile(r"[A-Z][a-z]{2,20}(?: (?:of|and|on|at|[A-Z][a-z]{2,20})){0,4}")
_LABEL = re.compile(r"([A-Z][\w&/()'-]{0,30}(?: [\w&/()'-]{1,30}){0,5}) ?:(?!\d)")
_FINISHED = re.compile(r"[.!?][\"')\]]?$")
_LINKS = "and|are|as|at|but|by|for|from|in|including|is|of|on|or|than|that|to|was|were|which|with"
_DANGLING = re.compile(rf"(?:,|\b(?:{_LINKS}|an?|the|his|her|no|not|has|had|Drs?\.|Mrs?\.))$")
_LINKED = re.compile(rf"(?:{_LINKS})\b")


class Block(NamedTuple):
    """Running text: no sentence crosses its ends."""

    start: int
    end: int
    paragraph: int
    section: str | None


class _Line(NamedTuple):
    start: int
    text: str
    after_blank: bool


def blocks(note: str) -> list[Block]:
    lines = list(_lines(note))
    width = _wrap_width(lines)
    found: list[Block] = []
    paragraph, section, previous, next_item, after_heading = -1, None, "", "1", False
    for start, text, after_blank in lines:
        end = start + len(text)
        if (
            found
            and not (after_blank or after_heading)
            and _wraps(previous, text, width, next_item)
        ):
            found[-1] = found[-1]._replace(end=end)
        else:
            heading = _heading(text, after_blank)
            title = heading or _inline_heading(text, after_blank)
            paragraph += bool(after_blank or title)
            section, after_heading = title or section, bool(heading)
            if (item := _NUMBERED.match(text)) and item[1].isdigit():
                next_item = str(int(item[1]) + 1)
            found.append(Block(start, end, paragraph, section))
        previous = text
    return found


def _lines(note: str) -> Iterator[_Line]:
    start, after_blank = 0, True
    # A file converted twice ends its lines in CR CR LF, which is still one line break.
    for line in note.replace("\r\r\n", " \r\n").splitlines(keepends=True):
        if text := line.strip():
            yield _Line(start + len(line) - len(line.lstrip()), text, after_blank)
        start, after_blank = start + len(line), not text


def _wrap_width(lines: list[_Line]) -> float | None:
    """The usual length of the lines that plainly break inside a sentence, if there are any."""
    lengths = [
        len(line.text)
        for line, following in pairwise(lines)
        if len(line.text) >= _NARROWEST_WRAP
        and not following.after_blank
        and not _FINISHED.search(line.text[-2:])
        and (following.text[0].islower() or following.text.isupper())
        # A list in lower case has none of these.
        and (
            _breaks_phrase(line.text, following.text)
            or ". " in following.text + " "
            or (line.text[0].isupper() and not line.text.isupper() and len(line.text) >= 60)
        )
    ]
    return median(lengths) if lengths else None


def _breaks_phrase(previous: str, line: str) -> bool:
    if previous.isupper() and line.isupper():  # Some systems print everything in capitals.
        previous, line = previous.lower(), line.lower()
    return bool(_DANGLING.search(previous[-12:]) or _LINKED.match(line))


def _wraps(previous: str, line: str, width: float | None, next_item: str) -> bool:
    """Whether the break between two lines was made by the margin and not by the writer."""
    if _BULLET.match(line) or _RULE.fullmatch(line) or _RULE.fullmatch(previous):
        return False
    room_needed = len(previous) + 1 + len(line.split(maxsplit=1)[0])
    full = width is not None and room_needed >= _FULL_LINE * width and len(previous) < 1.3 * width
    finished = bool(_FINISHED.search(previous[-2:]))
    broken = _breaks_phrase(previous, line)
    if item := _NUMBERED.match(line):
        # "a hemoglobin of\n9. She was given" is no list.
        return not finished and (broken or (full and item[1] not in ("1", next_item)))
    if _LABEL.match(line) or _HEADING.fullmatch(line):
        return broken or (full and not finished and previous.isupper() and ":" not in line)
    return full or broken


def _heading(line: str, after_blank: bool) -> str | None:
    match = _HEADING.fullmatch(line)
    # Within a paragraph, a bare "COPD" is an entry in a list.
    if not match or (match["capitals"] and not after_blank and line.isalpha() and len(line) < 6):
        return line if after_blank and _TITLE_CASE.fullmatch(line) else None
    return match[match.lastgroup or 0].strip()


def _inline_heading(line: str, after_blank: bool) -> str | None:
    """As in "PLAN: Rest.", but neither "Sodium: 137" nor "He said this: no"."""
    if not (label := _LABEL.match(line)):
        return None
    name = label[1]
    if line[label.end() :].lstrip()[:1].isdigit():
        return name if name.isupper() and (after_blank or len(name) > 4) else None
    titled = all(word[0].isupper() or len(word) <= 3 for word in name.split())
    return name if titled else None
