"""What a reviewer should know about a case, and how doubtful that makes it."""

from collections.abc import Mapping

from ehrqa.records import Case, Label, Route, Sentence

# The most serious first: this order ranks the cases.
FLAGS = {
    "urgent": "Urgent",
    "sensitive": "Sensitive",
    "notes_disagree": "Notes disagree",
    "unread_notes": "Unread notes",
    "proxy": "Written by a proxy",
    "not_english": "Not English",
    "unanswered": "Question left open",
    "text_dropped": "Uncited text removed",
    "fallback": "Fallback",
    "replaced": "Failed check",
    "unconfirmed": "Unconfirmed",
    "missed": "Missed evidence",
    "false_pick": "False pick",
    "dropped": "Invented citations",
    "appended": "Appended citations",
    "corrected": "Corrected by checker",
    "unchecked": "Unchecked",
    "shortened": "Shortened",
    "rewritten_question": "Question rewritten",
    "administrative": "Administrative",
    "no_reply": "No reply needed",
}

Doubt = tuple[float, ...]


def key_error(sentence: Sentence, labels: Mapping[str, Label]) -> str | None:
    """A supplementary sentence is right whether it was selected or not."""
    expected = labels.get(sentence.id)
    if sentence.selected:
        return "false_pick" if expected == "not-relevant" else None
    return "missed" if expected == "essential" else None


def flags_of(case: Case, labels: Mapping[str, Label]) -> list[str]:
    own = {*case.warnings, case.route}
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


def doubt_of(case: Case, flags: list[str]) -> Doubt:
    """Larger comes first: the urgent, then by status, flags and the weakness of the evidence."""
    best = max((sentence.confidence for sentence in case.evidence), default=0.0)
    status = ("answered", "no_evidence", "failed").index(case.status)
    needs_reading = case.route not in (Route.ADMINISTRATIVE, Route.NO_REPLY) or bool(case.failure)
    return (
        case.route is Route.URGENT,
        needs_reading,
        status,
        *(flag in flags for flag in FLAGS),
        -best,
    )
