"""Finds the citations in one line of a reply, whatever shape the model gave them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

MARK = "\ue000"  # stands where a citation was
ID_WORD = r"(?:sentences?|citations?|cite|sources?|evidence|ids?|refs?|references?|doc(?:ument)?s?)"

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN = str.maketrans(f"{_RAISED}˒，、；：", "0123456789,,,;:", "*")
_CITATION = re.compile(
    r"(<(?=\|[\d, ]{1,200}\|>))?[|｜]+(?P<pipes>[^|｜]{0,200})[|｜]+(?(1)>)"
    r"|\^?[\[【［〔⟦]{1,3}(?P<square>[^\[\]【】［］〔〕⟦⟧]{1,200})[\]】］〕⟧]{1,3}"
    r"(?:\((?:#|https?:)[^() ]{0,200}\))?"
    r"|(?:\\cite|\^)?\{{1,2}(?P<curly>[^{}]{1,200})\}{1,2}"
    r"|[(（](?P<round>[^()（）\[【|]{1,200})[)）]"
    r"|<(?:cite|ref|source|citation)>(?P<tagged>[^<>]{1,200})</\w{3,8}>"
    # Raised digits cite only after a word, as m² and 10⁹ are values.
    r"|(?:(?<=[a-z]{4})|(?<=[a-z]{4} )|(?<=[.,!?])|(?<=[.!?] )|(?<=>)|^)"
    rf"(?P<raised>[{_RAISED}]{{1,9}}(?:[,˒ ][{_RAISED}]{{1,9}}){{0,20}}(?![a-z\d])"
    r"|<sup>[\d, -]{1,200}</sup>|\^\d{1,9}(?:,\d{1,9}){0,20}\^?)"
    rf"|(?:^|(?<=[.!?] ))(?P<listed>{ID_WORD}:(?:[-–\d,;& ]|and|sentences?){{1,200}})\.?$"
    r"|\|(?P<unclosed>[\d, ]+)$",
    re.I,
)
_PLACE = re.compile(r"(?::\d+)?[†‡].*?(?=[,;] ?\w+†|$)")  # as in 【2†L1-L2】
_ID_WORDS = re.compile(rf"\b(?:{ID_WORD}|see|from|notes?)(?:\b|_?(?=\d))[:.]?", re.I)
_NUMBERS = re.compile(r"[#^sSE]?(\d{1,9})(?:-[sSE]?(\d{1,9}))?")
_GAP = re.compile(rf"(?<={MARK})[,;]? ?(?={MARK})| (?={MARK})")
_WRAPPED = re.compile(
    rf"\((?:see ?)?(?:{ID_WORD}:?)?({MARK}+)\)|<sup>({MARK}+)</sup>"
    rf"|(?:[,;] |\b(?-i:(?=[A-Z]))){ID_WORD}:({MARK}+)(?=\.?$)",
    re.I,
)
_MAX_RANGE = 50


class Line(NamedTuple):
    text: str  # with a mark for each citation
    cited: list[list[str]]  # each mark's ids

    @property
    def ids(self) -> list[str]:
        return [i for ids in self.cited for i in ids]


def mark_citations(line: str, evidence: Mapping[str, str]) -> Line:
    cited: list[list[str]] = []

    def lift(match: re.Match[str]) -> str:
        ids = _cited_ids(match, evidence)
        if ids is None:
            return match[0]
        cited.append(ids)
        return MARK

    line = re.sub(r"(?<=\d)\|+(?=\d[\d, -]*\|)", ",", line)  # |1|2| and |1||2| are |1,2|.
    line = _GAP.sub("", _CITATION.sub(lift, line.replace("[cite_start]", "")))
    return Line(_GAP.sub("", _WRAPPED.sub(r"\1\2\3", line)), cited)


def _cited_ids(match: re.Match[str], evidence: Mapping[str, str]) -> list[str] | None:
    """The ids in a bracket, or None if it is ordinary text."""
    shape = match.lastgroup or ""
    if match[shape].strip() in evidence:
        ids = [match[shape].strip()]
        named = False
    else:
        body = re.sub(r"</?sup>|\^$", "", _PLACE.sub("", match[shape].translate(_PLAIN)))
        body, words = _ID_WORDS.subn(" ", body)
        body = re.sub(r" ?(?:[-‑–—]|\bto\b) ?", "-", body)
        ids, named = [], words > 0
        for token in re.findall(r"[^\s,;&]+", body.replace(" and ", " ")):
            if token.lstrip("^#") in evidence:
                ids.append(token.lstrip("^#"))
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
    before = match.string[match.start() - 1 : match.start()]
    if shape == "curly" and match[0][0] == "^" and before.isdigit():
        return None  # a power
    if shape in ("square", "curly", "raised"):
        own = before + match[0] if shape == "raised" else match[0]
        if any(own in text for text in evidence.values()):
            return None  # the note's own, such as [**2019**]
    return ids if ids or shape == "pipes" else None
