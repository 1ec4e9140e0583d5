"""A reply to the patient: what the writer is told, and what its signals do to the case."""

import re

from ehrqa.answer.citations import Draft, read_draft
from ehrqa.answer.signals import is_cited_signal, read_uncited, take_markers, urgent_words
from ehrqa.answer.verifying import Attempt
from ehrqa.engines.protocol import Reply
from ehrqa.prompting import Prompt, render
from ehrqa.records import Case, Caveat, Route, one_line

_JOINT = re.compile(r"[,;] |\b(?:but|and|though|although)\b")  # It says something else too.


def reply_prompt(template: str, case: Case, evidence: dict[str, str], word_limit: int) -> Prompt:
    copied = {
        s.id: f" (copied forward from {s.copied_from})" for s in case.evidence if s.copied_from
    }
    is_proxy = Caveat.PROXY in case.warnings
    return render(
        template,
        word_limit=str(word_limit),
        sender="a relative or carer"
        if is_proxy
        else "the patient, unless the message shows otherwise",
        sent=case.asked_at[:10] if case.asked_at else "date unknown",
        message=one_line(case.narrative),
        questions="\n".join(f"{number}. {ask}" for number, ask in enumerate(_asks(case), 1)),
        # The note's own pipes would read as citations.
        evidence="\n".join(
            f"{text.replace('|', '/')}{copied.get(id_, '')} |{id_}|"
            for id_, text in evidence.items()
        ),
    )


def read_reply(reply: Reply, attempt: Attempt) -> Draft:
    if not attempt.signals:
        return read_draft(reply.text, attempt.evidence, cut=reply.cut)
    text = take_markers(reply.text, attempt.signals, cut=reply.cut)
    draft = read_draft(text, attempt.evidence, cut=reply.cut)
    signals = attempt.signals
    own_words = [
        sentence
        for sentence in draft.sentences
        if is_cited_signal(sentence.text, " ".join(attempt.evidence[i] for i in sentence.citations))
    ]
    draft.sentences = [sentence for sentence in draft.sentences if sentence not in own_words]
    draft.lost_cited_text |= any(_JOINT.search(sentence.text) for sentence in own_words)
    read_uncited([*draft.uncited, *(s.text for s in own_words)], _asks(attempt.case), signals)
    # With no sentence, to leave a question open is to decline. With one, to decline is not.
    signals.declined = not draft.sentences and (signals.declined or signals.something_open)
    return draft


def withholds(attempt: Attempt) -> bool:
    signals = attempt.signals
    return bool(signals and (signals.declined or signals.urgent is not None))


def apply_signals(attempt: Attempt) -> None:
    case, signals = attempt.case, attempt.signals
    if not signals or case.failure:
        return
    if signals.urgent is not None:
        case.route, case.urgent_words = Route.URGENT, urgent_words(signals.urgent, case.narrative)
        return
    asks = list(enumerate(_asks(case)))
    if case.shortened and case.method == "written" and len(asks) > 1:  # The end was cut off.
        cited = {id_ for sentence in case.answer for id_ in sentence.citations}
        covered = {place for s in case.evidence if s.id in cited for place in s.answers}
        signals.open |= {place for place, _ in asks[1:] if place not in covered}
    case.unanswered = [ask for place, ask in asks if signals.declined or place in signals.open]
    if signals.dropped_text and case.method == "written":
        case.warn(Caveat.TEXT_DROPPED)


def _asks(case: Case) -> list[str]:
    return case.asks or [one_line(case.asked)]
