"""What a reviewer should know about a case, in a clinician's words, and how soon to read it."""

import math
from collections.abc import Mapping
from datetime import datetime

from ehrqa.reasons import Reason, Skip
from ehrqa.records import Case, Label, Route, Sentence

# The most serious first: this order ranks the cases.
FLAGS = {
    "unread_language": "Language not read",
    "not_for_proxy": "Private from this sender",
    "held_back": "Confidential text held back",
    "sensitive": "Sensitive",
    "notes_disagree": "Notes disagree",
    "unread_notes": "Unread notes",
    "newer_notes": "Newer notes",
    "not_final": "Not final",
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
        -(arrival(case) or math.inf),
        needs_reading,
        status,
        sum(1 << place for place, flag in enumerate(reversed(FLAGS)) if flag in flags),
        case.route is Route.ADMINISTRATIVE,
        -best,
    )


def arrival(case: Case) -> float | None:
    return datetime.fromisoformat(case.asked_at).timestamp() if case.asked_at else None


_MAY_BE_ANOTHERS = "it may be another patient's"
_TEXT_MISSING = "its text was not in the export"

FAILURES: dict[Reason, str] = {
    Reason.NO_SENTENCES: "The notes hold no text.",
    Reason.NO_QUESTION: "The message is empty.",
    Reason.UNREADABLE: "Part of the message's record, such as its date, could not be read.",
    Reason.TOO_LARGE: "The message or its notes are too long. Read it in the portal.",
    Reason.NO_NOTES: "This patient has no usable note.",
    Reason.NOTE_NOT_FOUND: "The note that it refers to was not found, or is another patient's.",
    Reason.NOTE_OWNER_UNKNOWN: "The notes do not say whose they are.",
    Reason.NOTE_AMBIGUOUS: "Several different notes have the id that it refers to.",
    Reason.PROMPT_TOO_LONG: "The message and its notes were too long for the model.",
    Reason.NO_LABEL: "The model's reply could not be understood.",
    Reason.ENGINE_ERROR: "The model did not reply.",
    Reason.UNUSABLE_REPLY: "The model's reply was empty or could not be read.",
    Reason.INTERNAL_ERROR: "The program hit an error on this message.",
    Reason.PATIENT_AMBIGUOUS: "It is not certain who the patient or the sender is.",
}

UNREAD: dict[str, str] = {
    Skip.NO_ID: "it has no id",
    Skip.NO_PATIENT: "it does not say whose it is",
    Skip.UNSUPPORTED: "it is a kind of file that cannot be read",
    Skip.UNREADABLE_ATTACHMENT: "its attachment is damaged",
    Skip.UNREADABLE_RECORD: "the record is damaged",
    Skip.UNREADABLE_DATE: "its date cannot be read",
    Skip.UNDATED: "it has no date, so it may be later than the message",
    Skip.NOT_LANGUAGE: "its text is garbled",
    Skip.SIMILAR_ID: "its patient id differs from this one only in capitals",
    Skip.SCANNED: "it is a scan",
    Skip.ENCRYPTED: "it is locked with a password",
    Skip.TOO_LARGE: "it is too large",
    Skip.PARTLY_READ: "only part of it could be read",
    Skip.CODED_RESULTS: "its results are not in its text",
    Skip.MISSING_ROWS: "part of it is missing",
    Skip.EXTERNAL_URL: _TEXT_MISSING,
    Skip.FURTHER_ATTACHMENT: "it has a further attachment",
    Skip.BINARY_NOT_FOUND: _TEXT_MISSING,
    Skip.BINARY_AMBIGUOUS: _MAY_BE_ANOTHERS,
    Skip.FILE_NOT_FOUND: _TEXT_MISSING,
    Skip.OUTSIDE_FOLDER: _TEXT_MISSING,
    Skip.OTHER_PATIENT: _MAY_BE_ANOTHERS,
    Skip.SEVERAL_PATIENTS: _MAY_BE_ANOTHERS,
}

PROBLEMS = {
    "no_citation": "it cited nothing",
    "wrong_citation": "it cited the wrong sentence",
    "contradicted": "the note says otherwise",
    "not_stated": "the note does not say all of it",
    "judged_unsupported": "it differs from the note, or says more",
    "number_mismatch": "a number is not the note's",
    "unit_mismatch": "a unit is not the note's",
    "frequency_mismatch": "how often differs from the note",
    "date_mismatch": "a date is not the note's",
    "drug_mismatch": "a drug is not the note's",
    "dose_mismatch": "a dose is not the note's",
    "side_mismatch": "left and right differ from the note",
    "superseded": "a later note changes this",
    "person_mismatch": "the note says this of someone else",
    "order_mismatch": "the note differs on whether to start, stop or go on",
    "status_mismatch": "the note differs on whether the result is final",
    "direction_mismatch": "the note says the opposite",
    "instruction_not_stated": "the note gives no such instruction",
    "pieced_together": "no one cited sentence says this",
    "other_language": "the checker cannot read this language",
    "wrong_language": "it was not in the message's language",
    "over_limit": "it was too long",
}


def in_words(code: str, words: dict[str, str]) -> str:
    """Another version's run may hold a code that is not listed."""
    return words.get(code) or code.replace("_", " ")
