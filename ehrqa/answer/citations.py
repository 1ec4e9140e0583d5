"""Reads a model's reply as sentences with citations, whatever layout it gave them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ehrqa.answer.marks import MARK
from ehrqa.answer.source_lists import marked_lines
from ehrqa.engines.replies import clean_lines
from ehrqa.records import AnswerSentence

_APOLOGY = r"I(?:(?:['’]m| am) sorry| apologi[sz]e)"  # Bad news begins so too.
_REFUSAL = re.compile(
    rf"{_APOLOGY}\W*$|As an AI\b|(?:{_APOLOGY}\W+(?:but |that )?)?"
    r"I(?: can(?:no|['’])t| won['’]t|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:help|assist|answer|provide|give|offer|comply|fulfill?|respond|write|do th(?:at|is))\b"
)
_BOUNDARY = re.compile(
    rf"(?:[.!?][\"')”]*{MARK}+\.?|{MARK}[.!?])\s+"  # a full stop beside a citation
    r"|[.!?][\"')”]*\s+(?=[A-Z])"  # or before a capital
)
_ABBREVIATION = re.compile(r"(?:\b(?:Dr|Mr|Mrs|Ms|St|vs|approx|No)|\b[A-Za-z])\.$")


@dataclass
class Draft:
    sentences: list[AnswerSentence]  # one whose ids were all dropped has no citations
    dropped_ids: int
    uncited: list[str]
    lost_cited_text: bool  # such as a refusal, which may have held a fact too


def read_draft(reply: str, evidence: Mapping[str, str], *, cut: bool = False) -> Draft:
    """Keep the sentences that the model gave a citation, and of those ids, the evidence's."""
    if cut:  # "|1" may be the start of "|12|".
        reply = re.sub(r"\|[\d, -]*\d[, -]*$", "", reply)
    marked = marked_lines(clean_lines(reply.replace(MARK, ""), cut=cut), evidence)
    cited = [ids for line in marked for ids in line.cited]
    marks = iter(cited)
    sentences: list[tuple[str, list[str]]] = []
    for line in _joined([line.text for line in marked]):
        pieces = _split(line)
        ids = [[i for _ in range(piece.count(MARK)) for i in next(marks)] for piece in pieces]
        for index in reversed(range(len(ids) - 1)):  # "A. B. |1|" cites for both
            ids[index] = ids[index] or ids[index + 1]
        sentences += zip((piece.replace(MARK, "").strip() for piece in pieces), ids, strict=True)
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
        uncited=[text for text, ids in sentences if not ids and re.search(r"\w", text)],
        lost_cited_text=any(ids and _REFUSAL.match(text) for text, ids in sentences),
    )


def _joined(lines: list[str]) -> list[str]:
    """Join a wrapped sentence's lines, and give citations alone to the uncited lines above."""
    groups: list[list[str]] = []
    open_ended = takes_marks = False
    for line in lines:
        if re.search(r"\w", line):
            if open_ended and line[0].islower():
                groups[-1].append(f" {line}")
            else:
                groups.append([line])
            open_ended, takes_marks = not _is_finished(line.replace(MARK, "")), False
        elif takes_marks:
            groups[-1].append(line)
        elif MARK in line:
            above: list[str] = []
            while groups and _ends_uncited("".join(groups[-1])):
                if above and MARK in "".join(groups[-1]):
                    break
                above.append("".join(groups.pop()))
            groups.append([" ".join(reversed(above)), line])
            open_ended, takes_marks = bool(above) and open_ended, True
    return ["".join(group) for group in groups]


def _ends_uncited(line: str) -> bool:
    return not line.endswith(":") and MARK not in _split(line)[-1]


def _split(line: str) -> list[str]:
    leading = line.startswith(MARK)  # "|1| A. |2| B." puts citations first
    if leading and not line.rstrip(".").endswith(MARK):
        return [piece for piece in re.split(rf"(?<!{MARK})(?={MARK})", line) if piece]
    if line.endswith(MARK) and not re.search(rf"[.!?]{MARK}|{MARK}[.!?]", line):
        # Only where no citation has a full stop can one end a sentence by itself.
        line = re.sub(rf"({MARK}) (?=[A-Z])", r"\1. ", line)
    pieces, start = [], 0
    for boundary in _BOUNDARY.finditer(line):
        if _ABBREVIATION.search(line[max(start, boundary.end() - 12) : boundary.end()].rstrip()):
            continue
        if (piece := line[start : boundary.end()].rstrip()).strip(MARK):
            pieces.append(piece)
            start = boundary.end()
    return [*pieces, line[start:]] if line[start:] else pieces


def _is_finished(text: str) -> bool:
    return text.rstrip("\"')”").endswith((".", "!", "?"))


def _tidy(text: str) -> str:
    text = re.sub(r"(?<=[^.][.!?])\.$", "", text.strip(" ,;:|"))
    return text if _is_finished(text) else f"{text}."
