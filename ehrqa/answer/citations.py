"""Reads a model's reply as sentences with citations, whatever shape it gave them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ehrqa.records import AnswerSentence, one_line

_MARK = "\ue000"  # stands where a citation was, while sentences are split
_THINKING = re.compile(r"<(think(?:ing)?)>.*?(?:</\1>|\Z)|\A.*?</think(?:ing)?>", re.S | re.I)
# A sign before a number is content, not a bullet.
_DECORATION = re.compile(
    r"```\w*|(?<!\[)\*\*(?!\])|^[ \t]*(?:[->](?! +\d)|[*•]|#+|\d{1,2}[.)]) +", re.M
)
_PREAMBLE = re.compile(
    r"^(?:(?:sure|certainly|of course)[,.!]\s*)?(?:(?:here(?: is| are|'s) [^:]{0,60})?"
    r"(?:final |revised )?(?:answer|summary|question|response)(?: (?:in|with|to) [^:]{0,60})?"
    r":(?!\d)\s*)?",
    re.I,
)
_REFUSAL = re.compile(
    r"(?:I(?:'m| am) (?:sorry|unable|not able)|I (?:can(?:no|')t|won't|apologi[sz]e)|As an AI)\b"
)
_ID_WORD = r"(?:sentences?|citations?|sources?|evidence|ids?|refs?|references?)"
_BRACKETED = re.compile(
    r"\|+(?P<pipes>[^|]{0,200})\|+"
    r"|[\[【]+(?P<square>[^\[\]【】]{1,200})[\]】]+"
    r"|\((?P<round>[^()]{1,200})\)"
    rf"|(?:^|(?<=[.!?] ))(?P<listed>{_ID_WORD}:[\d, ]+)\.?$"
    r"|\|(?P<unclosed>[\d, ]+)$",
    re.I,
)
_ID_WORDS = re.compile(rf"\b(?:{_ID_WORD}\b|see\b|from\b|notes?\b)[:.]?", re.I)
_NUMBERS = re.compile(r"[#^sS]?(\d{1,9})(?:-[sS]?(\d{1,9}))?")
_LIST_LABEL = re.compile(rf"{_ID_WORD}:\s*(?={_MARK})", re.I)
_BOUNDARY = re.compile(
    rf"(?:[.!?][\"')”]*{_MARK}+\.?|{_MARK}[.!?])\s+"  # a full stop beside a citation
    r"|[.!?][\"')”]*\s+(?=[A-Z])"  # or before a capital
)
_ABBREVIATION = re.compile(r"(?:\b(?:Dr|Mr|Mrs|Ms|St|vs|approx|No)|\b[A-Za-z])\.$")
_MAX_RANGE = 50


@dataclass
class Draft:
    sentences: list[AnswerSentence]  # one whose ids were all dropped has no citations
    dropped_ids: int


def clean_lines(reply: str) -> list[str]:
    """The reply's lines, without thinking, Markdown or a preamble."""
    text = _DECORATION.sub("", _THINKING.sub("", reply.replace(_MARK, "").replace("’", "'")))
    lines = (_PREAMBLE.sub("", one_line(line)) for line in text.splitlines())
    return [line for line in lines if line]


def read_draft(reply: str, evidence: Mapping[str, str], *, cut: bool = False) -> Draft:
    """Keep the sentences that the model gave a citation, and of those ids, the evidence's."""
    lines: list[str] = []
    cited: list[list[str]] = []

    def lift(match: re.Match[str]) -> str:
        ids = _cited_ids(match, evidence)
        if ids is None:
            return match[0]
        cited.append(ids)
        return _MARK

    if cut:  # "|1" may be the start of "|12|".
        reply = re.sub(r"\|[\d, -]*\d[, -]*$", "", reply)
    for line in clean_lines(reply):
        line = _LIST_LABEL.sub("", _BRACKETED.sub(lift, _join_pipes(line)))
        line = re.sub(rf"(?<={_MARK})[,;]? ?(?={_MARK})| (?={_MARK})", "", line)
        _add_line(lines, line)

    marks = iter(cited)
    sentences: list[tuple[str, list[str]]] = []
    for line in lines:
        pieces = _split(line)
        ids = [[i for _ in range(piece.count(_MARK)) for i in next(marks)] for piece in pieces]
        for index in reversed(range(len(ids) - 1)):  # "A. B. |1|" cites for both
            ids[index] = ids[index] or ids[index + 1]
        sentences += zip((piece.replace(_MARK, "").strip() for piece in pieces), ids, strict=True)
    if cut and sentences and not _is_finished(sentences[-1][0]):
        sentences.pop()

    kept: dict[str, list[str]] = {}  # by text, since a looping model repeats itself
    for text, citations in sentences:
        if citations and re.search(r"\w", text) and not _REFUSAL.match(text):
            kept.setdefault(_tidy(text), []).extend(citations)
    return Draft(
        [
            AnswerSentence(text=text, citations=[i for i in dict.fromkeys(ids) if i in evidence])
            for text, ids in kept.items()
        ],
        dropped_ids=len({i for ids in cited for i in ids} - evidence.keys()),
    )


def _add_line(lines: list[str], line: str) -> None:
    if not re.search(r"\w", line):  # Citations alone are for the uncited lines above.
        above: list[str] = []
        while _MARK in line and lines and _MARK not in lines[-1] and not lines[-1].endswith(":"):
            above.insert(0, lines.pop())
        lines.append(" ".join(above) + line)
    elif lines and line[0].islower() and not _is_finished(lines[-1].replace(_MARK, "")):
        lines[-1] += f" {line}"
    else:
        lines.append(line)


def _join_pipes(line: str) -> str:
    """Write |1|2| and |1||2| as |1,2|."""
    return re.sub(r"(?<=\d)\|+(?=\d[\d, -]*\|)", ",", line)


def _cited_ids(match: re.Match[str], evidence: Mapping[str, str]) -> list[str] | None:
    """The ids in a bracket, or None if it is ordinary text."""
    shape = match.lastgroup or ""
    if match[shape].strip() in evidence:
        ids = [match[shape].strip()]
        named = False
    else:
        body, words = _ID_WORDS.subn(" ", match[shape].replace("*", ""))
        body = re.sub(r"\s*(?:[-–—]|\bto\b)\s*", "-", body)
        ids, named = [], words > 0
        for token in re.findall(r"[^\s,;&]+", body.replace(" and ", " ")):
            if token in evidence:
                ids.append(token)
            elif numbers := _NUMBERS.fullmatch(token):
                first, last = int(numbers[1]), int(numbers[2] or numbers[1])
                in_range = 0 <= last - first <= _MAX_RANGE
                ids += map(str, range(first, last + 1)) if in_range else [token]
            elif shape == "pipes" and len(body.split()) <= body.count(",") + 1:
                ids.append(token)  # a made-up id, such as |N/A|
            else:
                return None
    if shape == "round" and not named:
        return None  # It may be a value, as in "the INR was high (4)".
    if shape == "square" and any(match[0] in text for text in evidence.values()):
        return None  # the note's own, such as [**2019**]
    return ids if ids or shape == "pipes" else None


def _split(line: str) -> list[str]:
    leading = line.startswith(_MARK)  # "|1| A. |2| B." puts citations first
    if leading and not line.rstrip(".").endswith(_MARK):
        return [piece for piece in re.split(rf"(?<!{_MARK})(?={_MARK})", line) if piece]
    if line.endswith(_MARK) and not re.search(rf"[.!?]{_MARK}|{_MARK}[.!?]", line):
        # Only where no citation has a full stop can one end a sentence by itself.
        line = re.sub(rf"({_MARK}) (?=[A-Z])", r"\1. ", line)
    pieces, start = [], 0
    for boundary in _BOUNDARY.finditer(line):
        piece = line[start : boundary.end()].rstrip()
        if piece.strip(_MARK) and not _ABBREVIATION.search(piece[-12:]):
            pieces.append(piece)
            start = boundary.end()
    return [*pieces, line[start:]] if line[start:] else pieces


def _is_finished(text: str) -> bool:
    return text.rstrip("\"')”").endswith((".", "!", "?"))


def _tidy(text: str) -> str:
    text = re.sub(r"(?<=[^.][.!?])\.$", "", text.strip(" ,;:|"))
    return text if _is_finished(text) else f"{text}."
