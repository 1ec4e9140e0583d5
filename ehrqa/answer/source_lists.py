"""Takes out a list of sources after the answer, whose entries would read as more sentences."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ehrqa.answer.marks import ID_WORD, MARK, Line, mark_citations

_TITLE = (
    r"(?:(?:supporting|cited|relevant|key|note|clinical|source|evidence|list of) ){0,2}"
    rf"(?:{ID_WORD}|source\(s\)|bibliography|footnotes?|works|notes(?= )|excerpts|quotes)"
    r"(?: (?:used|cited|consulted|referenced|list|(?:and|&) \w+|from (?:the|your) \w+)){0,2}"
)
_HEADING = re.compile(rf"[^\w{MARK}]{{0,8}}(?:<\w+>)?{_TITLE}(?:</\w+>)?[^\w{MARK}]{{0,8}}", re.I)
# The title of a list that starts on the title's own line.
_RUN_IN = re.compile(
    rf"(?:^|(?<=[.!?|\]】] )){_TITLE}: ?(?=[\[【|]|\d(?:[-–\d,;& ]|and){{0,200}}\.?$)", re.I
)
_ONE_LINE_LIST = re.compile(r"(?:sources|references|citations)(?: used| cited)?:", re.I)
_ENTRY = re.compile(rf"[\"“(]?(?:(?:{ID_WORD}|note):?)?{MARK}", re.I)


def marked_lines(lines: Iterable[str], evidence: Mapping[str, str]) -> list[Line]:
    """The answer's own lines, with their citations marked."""
    marked = [mark_citations(part, evidence) for line in lines for part in _parts(line)]
    return _without_bare_list(list(_without_titled_lists(marked, evidence)), evidence)


def _parts(line: str) -> list[str]:
    """Put a list that starts within a line on lines of its own."""
    if not (title := _RUN_IN.search(line)):
        return [line]
    before, after = line[: title.start()].strip(), line[title.end() :]
    if after[0].isdigit():
        parts = [before, f"Sources: {after}"]
    elif _RUN_IN.search(line, title.end()) or re.search(r"[|\]】]\.?$", after):
        # "A. Source: [1] B. Source: [2]" has no entries, only labelled citations.
        labelled = re.search(r"[^\W\d]{2}", re.sub(r"†\w+", "", after))
        parts = [_RUN_IN.sub("", line)] if labelled else [before, after]
    else:
        parts = [before, "Sources:", after]
    return [part for part in parts if part]


def _without_titled_lists(lines: list[Line], evidence: Mapping[str, str]) -> Iterator[Line]:
    cited: set[str] = set()
    listing = ids_first = has_answer = False
    for line in lines:
        if _HEADING.fullmatch(line.text):
            listing, ids_first = has_answer, False
            continue
        if cited and cited.issuperset(line.ids) and _ONE_LINE_LIST.match(line.text):
            listing, ids_first = True, False
            continue
        if listing and _ENTRY.match(line.text):
            ids_first = True
            if not cited:  # The list is all that the answer cites.
                yield Line(MARK, [line.ids])
            continue
        if listing:
            # Under "Evidence", an answer may go on in its own words.
            goes_on = ids_first or not (cited.issuperset(line.ids) or _quotes(line, evidence))
            if not (line.ids and (goes_on or not cited)):
                continue
            listing = not ids_first and bool(cited)
        has_answer = has_answer or not line.text.endswith(":")
        cited.update(line.ids)
        yield line


def _without_bare_list(lines: list[Line], evidence: Mapping[str, str]) -> list[Line]:
    """With no title, a list shows by naming again what the answer has cited."""
    citing = [i for i, line in enumerate(lines) if line.ids and re.search(r"\w", line.text)]
    # Either its ids come first where the answer's do not, or it quotes all the cited sentences.
    for by_quoting in (False, True):
        answer, entries = citing.copy(), []
        while answer and (
            _quotes(lines[answer[-1]], evidence)
            if by_quoting
            else _ENTRY.match(lines[answer[-1]].text)
        ):
            entries.append(answer.pop())
        if not entries:
            continue
        cited = {i for line in lines[: entries[-1]] for i in line.ids}
        listed = {i for index in entries for i in lines[index].ids}
        if cited & listed and (not by_quoting or (len(entries) > 1 and cited <= listed)):
            return lines[: entries[-1]]
    return lines


def _quotes(line: Line, evidence: Mapping[str, str]) -> bool:
    words = _words(line.text)
    return any(words in _words(evidence[i]) for i in set(line.ids) & evidence.keys())


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
