"""What a writer says besides its cited sentences: open questions, a refusal, or an alarm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ehrqa.clinical.wording import content_words
from ehrqa.engines.thinking import without_thinking
from ehrqa.records import one_line

_MARKER = re.compile(
    r"(?:^[\W_]*(?:(?:Question )?(?P<number>\d)[.:)*]* +[*_]*)?|(?<=[|.\]]) +[*_]*)"
    r"(?:(?P<open>OPEN|Open(?=[*_]*:))|(?P<decline>DECLINE|Decline(?=\W*$))"
    r"|(?P<urgent>URGENT|Urgent(?=[*_]*:)))"
    r"(?=[*_]*(?::|\W*$| (?i:question )?\d| -))[*_]*:?(?P<rest>.*)$",
    re.M,
)
_NONE = re.compile(r"\W*(?:none|n/?a|no|nothing|false|not applicable)\W*(?:$|\()", re.I)
_ALARM = re.compile(
    r"\b(?:(?:call|dial) (?:911|999|112|988)|ambulance|poison control|(?:is|be) an emergency"
    r"|emergency (?:room|department|services|care|help)|(?:the|an|nearest) (?-i:ER|ED)|A&E"
    r"|urgent(?:ly)?|(?:call|seek)\b.{0,60}\b(?:immediately|right (?:away|now)|at once|now))\b",
    re.I,
)
_DIRECTS = re.compile(r"(?:please |you (?:should|must|need to) )?(?:call|dial|go|seek|get)\b", re.I)
_NOW = re.compile(r"\b(?:now|immediately|right away|at once)\b", re.I)
_NO_ALARM = re.compile(r"(?<!even )\b(?:if|unless|when)\b|\b(?:not|nothing|no)\b|n't", re.I)
_NOT_CHARTED = re.compile(
    r"\b(?:chart|notes?|records?|excerpts?|evidence)\b.{0,30}(?:\bnot|n't|\bno)\b"
    r"|(?:\bnot|n't|\bno|\bnothing|cannot|unable)\b.{0,80}\b(?:chart|notes?|records?|excerpts?"
    r"|evidence|on file)\b"
    r"|\b(?:I|we) (?:cannot|can't|do not|don't|am unable to|could not) (?:answer|say|tell|see"
    r"|find|have)",
    re.I,
)
_SAYS_NOTHING = re.compile(
    r"\b(?:chart|notes?|records?|excerpts?|evidence) do(?:es)?(?: not|n't) (?:say|answer|mention"
    r"|state)"
    r"|\bnone of the excerpts\b",
    re.I,
)
_COURTESY = re.compile(r"(?:hi|hello|dear|thank|thanks|sincerely|best|take care|I hope)\b", re.I)


@dataclass
class Signals:
    open: set[int] = field(default_factory=set)  # places among the message's questions
    something_open: bool = False  # perhaps without saying what
    declined: bool = False
    urgent: str | None = None  # the writer's words for why
    dropped_text: bool = False  # something else that cited nothing


def take_markers(reply: str, signals: Signals, *, cut: bool) -> str:
    """The reply without the lines that the prompt asks for."""

    def note(marker: re.Match[str]) -> str:
        if _NONE.match(marker["rest"]):
            return ""
        if marker["urgent"]:
            signals.urgent = marker["rest"].strip(" *_\"“”'.")
        elif marker["open"]:
            listed = re.match(r"[^\d]{0,15}((?:\d(?:\D{1,6}(?=\d\b))?)*)", marker["rest"])
            numbers = re.findall(r"\d", marker["number"] or (listed[1] if listed else ""))
            signals.open |= {int(number) - 1 for number in numbers}
            signals.something_open = True
        else:
            signals.declined = True
        return ""

    return _MARKER.sub(note, without_thinking(reply, cut=cut))


def is_alarm(sentence: str) -> bool:
    clauses = sentence.split(";")
    return any(_ALARM.search(clause) and not _NO_ALARM.search(clause) for clause in clauses)


def is_cited_signal(sentence: str, cited: str) -> bool:
    """A writer that must cite every line also cites an alarm, or that the chart does not say."""
    if _DIRECTS.match(sentence) and _NOW.search(sentence) and is_alarm(sentence):
        return not _ALARM.search(cited)
    return bool(_SAYS_NOTHING.search(sentence))


def read_uncited(sentences: Sequence[str], asks: Sequence[str], signals: Signals) -> None:
    """A writer may say the same in its own words."""
    for sentence in sentences:
        if is_alarm(sentence):
            signals.urgent = signals.urgent or ""
        elif _NOT_CHARTED.search(sentence) or _SAYS_NOTHING.search(sentence):
            signals.something_open = True
            shared = [len(content_words(sentence) & content_words(ask)) for ask in asks]
            signals.open.add(max(reversed(range(len(asks))), key=shared.__getitem__))
        elif not (_COURTESY.match(sentence) or sentence.endswith(":")):
            signals.dropped_text = True


def urgent_words(quoted: str, message: str) -> str:
    """The words that the writer quoted, if they are the message's, and otherwise all of it."""
    words = r"\s+".join(map(re.escape, one_line(quoted).split()))
    found = re.search(words, message, re.I) if words else None
    return found[0] if found else message
