"""What a reviewer should know about a case, and how soon to read it."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime

from ehrqa.records import Case, Label, Route, Sentence

# The most serious first: this order ranks the cases.
FLAGS = {
    "sensitive": "Sensitive",
    "notes_disagree": "Notes disagree",
    "unread_notes": "Unread notes",
    "proxy": "Written by a proxy",
    "not_english": "Not English",
    "unsupported_draft": "Draft withheld",
    "wrong_language": "Wrong language",
    "unanswered": "Question left open",
    "text_dropped": "Text removed",
    "not_judged": "Not judged",
    "fallback": "Quoted, not written",
    "replaced": "Failed check",
    "unconfirmed": "Unconfirmed",
    "missed": "Missed evidence",
    "false_pick": "False pick",
    "dropped": "Invented citations",
    "appended": "Extra citations",
    "corrected": "Corrected by checker",
    "unchecked": "Unchecked",
    "shortened": "Shortened",
    "rewritten_question": "Question rewritten",
}

Priority = tuple[float, ...]


def key_error(sentence: Sentence, labels: Mapping[str, Label]) -> str | None:
    """A supplementary sentence is right whether it was selected or not."""
    expected = labels.get(sentence.id)
    if sentence.selected:
        return "false_pick" if expected == "not-relevant" else None
    return "missed" if expected == "essential" else None


def flags_of(case: Case, labels: Mapping[str, Label]) -> list[str]:
    own = set(case.warnings)
    if not case.wants_draft:
        return [flag for flag in FLAGS if flag in own]
    checks = {sentence.check for sentence in case.answer}
    errors = {key_error(sentence, labels) for sentence in case.sentences}
    raised = {
        "unanswered": case.answer and case.unanswered,
        "fallback": case.method == "fallback",
        "replaced": "replaced" in checks,
        "unconfirmed": "unconfirmed" in checks,
        "missed": "missed" in errors,
        "false_pick": "false_pick" in errors,
        "dropped": case.dropped_citations,
        "appended": case.appended_citations,
        "corrected": checks & {"moved", "rewritten"},
        "unchecked": "unchecked" in checks,
        "shortened": case.shortened,
        "rewritten_question": case.rewritten_question,
    }
    return [flag for flag in FLAGS if raised.get(flag) or flag in own]


def priority_of(case: Case, flags: list[str]) -> Priority:
    """Larger comes first: the urgent, the oldest, then by status, flags and weak evidence."""
    best = max((sentence.confidence for sentence in case.evidence), default=0.0)
    status = ("answered", "no_evidence", "failed").index(case.status)
    needs_reading = case.route not in (Route.ADMINISTRATIVE, Route.NO_REPLY) or bool(case.failure)
    return (
        case.route is Route.URGENT,
        -_arrival(case),
        needs_reading,
        status,
        sum(1 << place for place, flag in enumerate(reversed(FLAGS)) if flag in flags),
        case.route is Route.ADMINISTRATIVE,
        -best,
    )


def _arrival(case: Case) -> float:
    try:
        moment = datetime.fromisoformat(case.asked_at or "")
    except ValueError:
        return math.inf
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
