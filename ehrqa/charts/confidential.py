"""The parts of a note that its own words mark as confidential."""

import re
from collections.abc import Iterator

from ehrqa.inputs.documents.document import Labelled

MARKED = "marked"
_READER = (
    r"(?:the |her |his |their |pt'?s |patient'?s )?(?:parents?|guardians?|mom|mother|dad|father"
    r"|family|spouse|wife|husband|partner|daughter|son|prox(?:y|ies)|patient|pt|portal|mychart)\b"
)
_SHARE = r"(?:share|release|disclose|discuss|show|tell|reveal|visible)(?:d|e?n|ed)?"
_IT = (
    r"(?:this|these|it|the|above|below|info\w*|notes?|results?|section|diagnosis|with|to|in|on|by)"
)
# "CONFIDENTIAL:", "[confidential]", "Confidential social history", "Sensitive note - ".
_LABEL = re.compile(
    r"\b(?:confidential|sensitive (?:note|section)|psychotherapy notes?)\b"
    r"(?:[ /][\w/]+){0,4}[ \t]*(?:[:\])*=(]|[-–—] |\\n|\r?$)",
    re.I | re.M,
)
_WISH = re.compile(
    rf"\b(?:(?:do\s+)?not|never|don'?t)\s+(?:to\s+)?(?:be\s+)?{_SHARE}\s+(?:{_IT}\s+){{0,4}}{_READER}"
    rf"|\bnot\s+(?:for|in)\s+(?:the\s+)?(?:portal|mychart|parents?|prox(?:y|ies)|release)\b"
    rf"|\b(?:not|doesn'?t)\s+want\s+{_READER}\s+(?:to\s+(?:know|find|be\s+told)|told|informed)"
    r"|\bke(?:ep|pt)\s+(?:\w+\s+){0,2}confidential\b|\bin\s+confidence\b|\bconfidentially\b"
    r"|\bthis\s+(?:note\s+|section\s+)?is\s+confidential\b|(?:^|(?<=\. ))confidential\.",
    re.I | re.M,
)
_NOTICE = re.compile(  # which is printed on every page
    r"privileged|intended (?:only|solely|recipient)|unauthori[sz]ed"
    r"|confidential (?:patient|health|medical) (?:health )?(?:information|records?)",
    re.I,
)
_END = re.compile(r"\bend\s+(?:of\s+)?(?:the\s+)?(?:confidential|sensitive)\b.*", re.I)
_BLANK_LINE = re.compile(r"\n\s*\n|\Z")
_NEXT_SECTION = re.compile(
    r"\n\s*\n(?=[#* ]*(?:assessment|plan|a[/&]p|impression|(?:physical )?exam\w*|objective|vitals"
    r"|medications|allergies|(?:patient )?instructions|follow.?up)\b[\w &/]{0,20}(?::|\*|\r?$))|\Z",
    re.I | re.M,
)
_LONGEST_HEADING = 100


def marked_parts(text: str) -> Iterator[Labelled]:
    """A mark covers its paragraph. One that heads some text covers that, and in doubt more."""
    end = 0
    for mark in sorted([*_LABEL.finditer(text), *_WISH.finditer(text)], key=re.Match.start):
        if mark.start() < end:
            continue
        start = text.rfind("\n", 0, mark.start()) + 1
        line = text[start : (text.find("\n", mark.start()) + 1) or None].strip()
        if _NOTICE.search(text, max(start, mark.start() - 200), mark.end() + 200):
            continue
        is_heading = len(line) < _LONGEST_HEADING and (
            line.endswith(":")
            or line.isupper()
            or not re.search(r"\w", _LABEL.sub("", _WISH.sub("", line)))
            or (mark.re is _LABEL and not re.search(r"[:.]\s+\w|\.$", line))
        )
        if is_heading or "note" in mark[0].lower():
            # At the head of a note, it speaks of the whole note.
            is_whole = "note" in mark[0].lower() or len(text[:start].split("\n")) <= 3
            pattern = re.compile(r"\Z") if is_whole else _NEXT_SECTION
        else:
            pattern = _BLANK_LINE
        if mark.re is _WISH and not is_heading:  # The secret may come before the wish.
            start = max((gap.end() for gap in re.finditer(r"\n\s*\n", text[:start])), default=0)
        closing = _END.search(text, mark.end()) or pattern.search(text, mark.end())
        yield Labelled(MARKED, start, end := closing.end() if closing else len(text))
