"""Which of a note's lines are the rows of a table, and which rows name its columns."""

import re
from enum import Enum, auto
from itertools import pairwise

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.marks import FINISHED, RULE, framed, split_mark, undecorated
from ehrqa.charts.splitting.topics import Topic, topic_of

# Two spaces also follow a full stop or a colon, and pad justified prose.
_GAP = re.compile(
    r" ?\.{4,} ?| \.{3} |(?<=[^\s!?:;]) {3,}|(?<=[^\s.!?:,;])  (?![a-z])|(?<=[A-Z\d])  "
)
_DATE = (
    r"\d{1,4}[/-]\d{1,2}[/-]\d{1,4}(?: \d\d?:?\d\d)?|(?:0?[1-9]|[12]\d|3[01])/(?:\d\d?|20\d\d)"
    r"|(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ ,\d-]{0,9}"
    r"|(?:day|week|pod|visit) ?\d+|20[0-4]\d"
)
LATER_COLUMN = (
    r"result|value|flag|units?|ref\.?|reference|range|ref\.? range|reference (?:range|interval)"
    r"|goal|target|dose|route|frequency|sig|status|reaction|severity|relation(?:ship)?|onset"
    r"|age of onset|comments?|date|right|left|pre|post|previous|prior|baseline|latest|refills?"
)
_COLUMN = re.compile(
    rf"{_DATE}|{LATER_COLUMN}|(?:\w+ )?(?:test|lab|component|analyte|name|medication|medicine|drug"
    r"|allergen|problem|diagnosis|condition|relative|age|reason|time|admission|discharge|today"
    r"|current|now|before|after|instruction|note|vaccine|organism|procedure|result|value|range|date)s?",
    re.IGNORECASE,
)
_VALUE = re.compile(r"[<>]?\d|(?i:neg|pos|normal|pending|none|not?\b|clear|trace)")


class Row(Enum):
    HEADER = auto()
    GROUP = auto()  # one cell across the table, which heads the rows below
    BODY = auto()


def cells(line: str) -> list[str]:
    text = split_mark(line)[1]
    parts = text.split("|") if "|" in text else text.split("\t") if "\t" in text else None
    return [cell for part in parts or _GAP.split(text) if (cell := undecorated(part.strip()))]


def rows(lines: list[str], after_blank: list[bool]) -> list[Row | None]:
    """For each line, which keeps its indentation. One line alone is no table."""
    kept = [i for i, line in enumerate(lines) if not RULE.fullmatch(line.strip())]
    found: list[Row | None] = [None] * len(lines)
    for i, j in pairwise(kept):
        if _same_table(lines[i], lines[j]):
            first = not found[i] or (after_blank[i] and not after_blank[j])
            ruled = first and j > i + 1
            titled = found[i - 1] is Row.GROUP and j > i + 1
            divided = (ruled or titled) and "|" in lines[i + 1]
            header = divided or _names_columns(lines[i], lines[j], first, ruled)
            found[i], found[j] = Row.HEADER if header else Row.BODY, Row.BODY
            found[i] = Row.GROUP if _heads_group(lines[i].strip()) else found[i]
    return found


def _heads_group(line: str) -> bool:
    """A row may also just have one cell filled, so only bold or a heading's words tell."""
    first, *others = line.removeprefix("|").split("|")
    if not others or any(map(str.strip, others)):
        return False
    name = undecorated(first.strip()).rstrip(":")
    announces = topic_of(name) and (cues.POINTS_ON.search(name) or cues.GROUP.match(name))
    is_bold = first.strip().startswith("**") and framed(first.strip())
    return bool(is_bold or announces or cues.names_section(name)) and not cues.DOSE.search(name)


def _same_table(upper: str, lower: str) -> bool:
    texts = [split_mark(line.strip())[1] for line in (upper, lower)]
    if any(all(divider in text for text in texts) for divider in "|\t"):
        return True
    counts = [len(_GAP.findall(text)) for text in texts]
    if not min(counts):
        return False
    if min(counts) > 1 and not any(FINISHED.search(text[-2:]) for text in texts):
        return True
    above, below = (list(_GAP.finditer(line)) for line in (upper, lower))
    aligned = {gap.end() for gap in above} & {gap.end() for gap in below}
    return bool(aligned) or all("   " in text for text in texts)


def _names_columns(line: str, below: str, first: bool, ruled: bool) -> bool:
    names, values = cells(line.strip()), cells(below.strip())
    known = [bool(_COLUMN.fullmatch(name.split(" (")[0])) for name in names]
    if len(names) < 2 or any(_VALUE.match(n) and not k for n, k in zip(names, known, strict=True)):
        return False
    is_worded = all(known[1:]) and not re.search(r"\d", line)
    if is_worded and topic_of(names[0]) in (Topic.STOP, Topic.GO):  # "STOP taking | Dose"
        return True
    if len(names) == 2 and _VALUE.match(names[1]):  # "Admission date | 3/4/24" is a row.
        measured = values and _VALUE.match(values[-1]) and not _COLUMN.fullmatch(values[-1])
        return first and all(known) and bool(measured)
    if all(known) or not first:
        return all(known)
    if sum(known) > 1:
        # "Appendectomy | Right | 2009" has dates in the next row too.
        return not (_VALUE.match(names[-1]) and values and _COLUMN.fullmatch(values[-1]))
    numbers = sum(bool(_VALUE.match(value)) for value in values[1:])
    evident = ruled or numbers + any(known) > 1 or (known[0] and len(names) > 2)
    return evident and not re.search(r"[\d:]", line)
