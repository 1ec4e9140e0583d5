"""What a writer says besides its cited sentences: open questions, a refusal, or an alarm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ehrqa.clinical.wording import content_words
from ehrqa.engines.thinking import without_thinking
from ehrqa.records import one_line

_MARKER = re.compile(
    r"(?:^[\W_]*|(?<=[|.\]]) +[*_]*)(?:(?P<open>OPEN|Open(?=[*_]*:))|(?P<decline>DECLINE"
    r"|Decline(?=\W*$))"
    r"|(?P<urgent>URGENT|Urgent(?=[*_]*:)))\b[*_]*:?(?P<rest>.*)$",
    re.M,
)
_ALARM = re.compile(
    r"\b(?:911|999|112|988|ambulance|poison control|emergency (?:room|department|services|care"
    r"|help)"
    r"|(?:the|an|nearest) (?-i:ER|ED)|A&E|(?:is|be) an emergency|urgent(?:ly)?"
    r"|(?:call|seek|get|go)\b.{0,60}\b(?:immediately|right (?:away|now)|at once|now))\b",
    re.I,
)
_ONLY_IF = re.compile(r"\b(?:if|not urgent|not an emergency|no need)\b", re.I)
_NOT_CHARTED = re.compile(
    r"\b(?:chart|notes?|records?|excerpts?|evidence)\b.{0,30}(?:\bnot|n't|\bno)\b"
    r"|(?:\bnot|n't|\bno|\bnothing|cannot|unable)\b.{0,80}\b(?:chart|notes?|records?|excerpts?"
    r"|evidence|on file)\b"
    r"|\b(?:I|we) (?:cannot|can't|do not|don't|am unable to|could not) (?:answer|say|tell|see"
    r"|find|have)",
    re.I,
)
_COURTESY = re.compile(r"(?:hi|hello|dear|thank|thanks|sincerely|best|take care|I hope)\b", re.I)


@dataclass
class Signals:
    open: set[int] = field(default_factory=set)  # places among the message's questions
    declined: bool = False
    urgent: str | None = None  # the writer's words for why
    dropped_text: bool = False  # something else that cited nothing


def take_markers(reply: str, signals: Signals, *, cut: bool) -> str:
    """The reply without the lines that the prompt asks for."""

    def note(marker: re.Match[str]) -> str:
        if marker["urgent"]:
            signals.urgent = marker["rest"].strip(" *_\"“”'.")
        elif marker["open"]:
            numbers = re.match(r"[^\d]{0,15}((?:\d(?:\D{1,6}(?=\d\b))?)*)", marker["rest"])
            signals.open |= {
                int(n) - 1 for n in re.findall(r"\d", numbers[1] if numbers else "")
            } or {0}
        else:
            signals.declined = True
        return ""

    return _MARKER.sub(note, without_thinking(reply, cut=cut))


def read_uncited(sentences: Sequence[str], asks: Sequence[str], signals: Signals) -> None:
    """A writer may say the same in its own words."""
    for sentence in sentences:
        if _ALARM.search(sentence) and not _ONLY_IF.search(sentence):
            signals.urgent = signals.urgent or ""
        elif _NOT_CHARTED.search(sentence):
            shared = [len(content_words(sentence) & content_words(ask)) for ask in asks]
            signals.open.add(max(reversed(range(len(asks))), key=shared.__getitem__))
        elif not (_COURTESY.match(sentence) or sentence.endswith(":")):
            signals.dropped_text = True


def urgent_words(quoted: str, message: str) -> str:
    """The words that the writer quoted, if they are the message's, and otherwise all of it."""
    words = r"\s+".join(map(re.escape, one_line(quoted).split()))
    found = re.search(words, message, re.I) if words else None
    return found[0] if found else message
