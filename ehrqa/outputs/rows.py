"""The one definition of an exported row. Add fields at the end of a record, and only there."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from ehrqa.outputs.reviews import Review
from ehrqa.reasons import Reason
from ehrqa.records import (
    AnswerSentence,
    Case,
    Caveat,
    Label,
    Method,
    Record,
    Route,
    Sentence,
    Status,
    Topic,
    UnreadNote,
)
from ehrqa.runs.shards import arrow_schema


class Evidence(Record):
    sentence_id: str
    text: str
    label: Label | None
    score: float
    votes: list[int] | None
    note_id: str | None
    date: str | None
    section: str | None
    start: int | None
    end: int | None
    heading: str | None


class Row(Record):
    case_id: str
    patient_id: str | None
    question: str
    rewritten_question: str | None
    status: Status
    reason: Reason | None
    method: Method | None
    shortened: bool
    answer: str
    sentences: list[AnswerSentence]
    appended_citations: list[str]
    evidence: list[Evidence]
    asked_at: str | None
    run_id: str | None
    warnings: list[Caveat]
    unread_notes: list[UnreadNote]
    route: Route | None
    urgent_words: str | None
    unanswered: list[str]
    narrative: str
    # From a review. The answer's fields and `route` are then as the reviewer left them.
    decision: str | None = None
    reviewer: str | None = None
    reviewed_at: str | None = None
    edited: bool | None = None
    draft: str | None = None
    draft_route: Route | None = None
    question_back: str | None = None
    topic: Topic | None = None
    urgent_reason: str | None = None
    urgent_sentence: str | None = None
    thread: list[str] = []
    security_labels: list[str] = []


SCHEMA = arrow_schema(Row)


def answer_row(case: Case, run_id: str | None, review: Review | None = None) -> dict[str, Any]:
    """A field that is not given here is the case's field of the same name."""
    shown = review.applied_to(case) if review else case
    given: dict[str, Any] = {
        "question": case.question or case.narrative,
        "status": case.status,
        "reason": case.failure,
        "answer": shown.answer_text,
        "sentences": shown.answer,
        "evidence": list(map(_evidence, case.evidence)),
        "run_id": run_id,
        "urgent_sentence": case.urgent_quotation,
        "security_labels": case.labels,
    }
    if review:
        given |= {
            "decision": review.state,
            "reviewer": review.reviewer,
            "reviewed_at": review.at,
            "edited": bool(review.edit),
            "draft": case.answer_text,
            "draft_route": case.route,
        }
    return Row.model_validate(vars(shown) | given).model_dump(mode="json")


def _evidence(sentence: Sentence) -> dict[str, Any]:
    return vars(sentence) | {"sentence_id": sentence.id, "score": sentence.confidence}


def answer_table(cases: Iterable[Case], run_id: str) -> pa.Table:
    return pa.Table.from_pylist([answer_row(case, run_id) for case in cases], SCHEMA)
