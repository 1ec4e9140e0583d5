"""The parts of a note that its own words mark as confidential."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator

from ehrqa.inputs.documents.document import Labelled

MARKED = "marked"
_READER = (
    r"(?:the |her |his |their |pt.?s |patient.?s )?(?:parents?|guardians?|mom|mother|dad|father"
    r"|family|spouse|wife|husband|partner|daughter|son|prox(?:y|ies)|patient|pt|portal|mychart)\b"
)
_IT = r"(?:this|these|it|the|above|below|info\w*|notes?|results?|section|diagnosis|with|to|in|on)"
_MARK = re.compile(
    # A label: "CONFIDENTIAL:", "[confidential]", "Confidential social history".
    r"(?P<label>\b(?:confidential|sensitive (?:note|section)|psychotherapy notes?)\b"
    r"(?:,?[ /][\w/]+){0,4} {0,4}(?:[:\])*=(]|[-–—] |\\n|\r?$))(?! ?(?:none|n/a)\b)"
    # A wish.
    r"|\b(?:do\snot|don.?t|never|not\sto(?:\sbe)?)\s(?:share|release|disclose|discuss|show|tell"
    rf"|reveal)\w{{0,2}}(?:\s(?:{_IT}\s){{0,4}}{_READER}|(?<=disclose)|(?<=share)(?=[.\r\n]|$))"
    rf"|\bnot\s(?:for\s(?:release|{_READER}(?!.?s\b))|visible\s(?:to|in)\s{_READER})"
    rf"|\b(?:not|doesn.?t)\swant\s{_READER}\s(?:to\s(?:know|find|be\stold)|told|informed)"
    r"|\bke(?:ep|pt)\s(?:\w+\s){0,2}confidential\b|\bconfidentially\b"
    r"|\b(?:told|said|shared|disclosed|reported)\s(?:\w+\s){0,2}in\sconfidence\b"
    r"|\bthis\s(?:note\s|section\s)?is\sconfidential\b|(?:^|(?<=\. ))confidential\.",
    re.I | re.M,
)
_NOTICE = re.compile(  # which is printed on every page
    r"privileged|intended (?:only|solely|recipient)|unauthori[sz]ed"
    r"|confidential (?:patient|health|medical) (?:health )?(?:information|records?)\b(?!:)",
    re.I,
)
_END = re.compile(r"\bend (?:of )?(?:the )?(?:confidential|sensitive)\b.*", re.I)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_MAIN_SECTION = re.compile(
    r"[#* ]{0,9}(?:assessment|plan|a[/&]p|impression|(?:physical )?exam\w*|objective|vitals"
    r"|medications|allergies|(?:patient )?instructions|follow.?up)\b[\w &/]{0,20}(?::|\*|\r?$)",
    re.I | re.M,
)
_LONGEST_HEADING, _TOP_LINES = 100, 3


def marked_parts(text: str) -> Iterator[Labelled]:
    """A mark covers its paragraph. One that heads some text covers that, and in doubt more."""
    if not (marks := list(_MARK.finditer(text))):
        return
    paragraphs = [0, *(gap.end() for gap in _BLANK_LINE.finditer(text)), len(text)]
    sections = [*(at for at in paragraphs if _MAIN_SECTION.match(text, at)), len(text)]
    closings, end = [found.end() for found in _END.finditer(text)], 0
    for mark in marks:
        at = mark.start()
        before = text[max(0, at - 200) : at].rpartition("\n")[2]
        line = before + text[at : at + 200].partition("\n")[0].rstrip()
        if at < end or _NOTICE.search(line):
            continue
        is_alone = not re.search(r"\w", _MARK.sub("", line)) or line.isupper()
        is_title = line.endswith(":") or (
            mark["label"] and not re.search(r"[:.\])]\s+\w|\.$", line)
        )
        is_heading = len(line) < _LONGEST_HEADING and (is_alone or is_title)
        is_on_top = at < 500 and text.count("\n", 0, at) < _TOP_LINES
        if "note" in mark[0].lower() or (is_heading and is_on_top):
            ends = [len(text)]
        else:
            ends = sections if is_heading else paragraphs
        ends = closings if closings and closings[-1] > mark.end() else ends
        end = ends[bisect_left(ends, mark.end())]
        # Unless a colon points on, the secret may come before its mark.
        points_on = line.endswith(":") or (mark["label"] or "").endswith(":")
        start = at - len(before) if points_on else paragraphs[bisect(paragraphs, at) - 1]
        yield Labelled(MARKED, start, end)
