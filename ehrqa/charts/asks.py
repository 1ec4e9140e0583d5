"""The questions in a patient's message, in the patient's own words."""

import re

from ehrqa.records import Case, one_line

MOST_ASKS = 6

_WH = r"what'?s?|which|when|where|why|how|who|whos"
_VERB = r"(?:can|could|should|do|does|did|is|are|am|was|were|will|would|has|have|may)(?:n'?t)?"
_SUBJECT = r"i|we|he|she|they|you|it|that|this|there|my|his|her|our|the|any\w*|mom|dad"
_QUESTION = rf"(?:{_WH})\b|{_VERB} (?:{_SUBJECT})\b"
_FILLER = r"(?:(?:and|also|oh|so|but|plus|then|just|btw|lastly|second|third|\(?\d[.)]),? )*"
_BREAK = re.compile(
    r"(?<=[?!])\s+|(?<=\.)(?<!\bdr\.)(?<!\bmrs\.)(?<!\bmr\.)(?<!\b\d\.)\s+|(?<=;) "
    rf"| (?=\(?[1-6][.)] [^\W\d])|(?<!\band)(?<!\boh)"
    rf" (?=(?:and also|and|also|plus),? (?!do the|have the)(?:{_QUESTION}))",
    re.I,
)
_ASKS = re.compile(
    rf"^{_FILLER}(?:{_QUESTION})|\?|\b(?:wondering|remind me|tell me|let me know|"
    r"(?:need|want|like|needs|wants) to know|(?:forgot|remember|sure) (?:if|wh\w+|how))\b",
    re.I,
)
_NEW_TOPIC = re.compile(
    r"(?:oh,? )?(?:and|also|plus|btw|second|third|lastly|another|other|unrelated|separately"
    r"|(?:what|how) about)\b|\(?[2-6][.)]",
    re.I,
)
_REFERS_BACK = re.compile(r"\b(?:its?|that|this|those|these|them|one|or|so|which)\b", re.I)
_SHORTEST_ASK = 5  # words


def asks_of(case: Case) -> list[str]:
    """A clinician's question, where there is one, stands for the message."""
    return (
        [one_line(case.asked)]
        if case.question or case.rewritten_question
        else split_asks(case.narrative)
    )


def split_asks(message: str) -> list[str]:
    """Each question with what leads up to it. Together they are the whole message."""
    groups: list[list[str]] = [[]]
    has_asked = False
    lead: list[str] = []
    for part in filter(None, _BREAK.split(one_line(message))):
        lead.append(part)
        if not _ASKS.search(part):
            continue
        is_new = [bool(_NEW_TOPIC.match(piece)) for piece in lead]
        # "Is that normal?" asks about what came before, and cannot be looked up alone.
        text = " ".join(lead)
        stands_alone = len(text.split()) >= _SHORTEST_ASK and not _REFERS_BACK.search(text)
        is_own = len(text.split()) > 3 and any(is_new)
        if has_asked and len(groups) < MOST_ASKS and (is_own or stands_alone):
            start = is_new.index(True) if any(is_new) else 0
            groups[-1] += lead[:start]
            groups.append([])
            lead = lead[start:]
        groups[-1] += lead
        has_asked, lead = True, []
    is_afterthought = _NEW_TOPIC.match(rest := " ".join(lead)) and len(rest.split()) > 3
    if has_asked and is_afterthought and len(groups) < MOST_ASKS:
        groups.append([])
    groups[-1] += lead
    return [" ".join(group) for group in groups]
