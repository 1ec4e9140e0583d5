"""A case as lines of JSON: its head, and then each sentence in parts. web/data.js reads them.

A page stores equal parts once, so a patient's messages share their chart.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from ehrqa.outputs.decisions import seen_digest
from ehrqa.records import Case, Label, Sentence
from ehrqa.review.flags import key_error
from ehrqa.review.words import FAILURES, PROBLEMS, UNREAD, in_words

PARTS = 5  # of each sentence
MAX_CASE_BYTES = 2 << 20
_NEIGHBOURS = 3  # on each side of a trimmed case's evidence
_AS_STORED = {"case_id", "question", "narrative", "patient_id", "rewritten_question", "method"}
_AS_STORED |= {"appended_citations", "dropped_citations", "shortened", "alignment", "asked_at"}
_AS_STORED |= {"warnings", "route", "urgent_words", "unanswered", "question_back"}


def script_json(value: object) -> bytes:
    """One line of JSON that holds no "<", so that no text can end the script element around it."""
    return to_json(value).replace(b"<", b"\\u003c")


def pack(case: Case, flags: list[str], labels: Mapping[str, Label]) -> bytes:
    head = _head(case) | {"flags": flags, "in_key": bool(labels)}
    labels = {} if case.failure else labels
    parts = [part for sentence in case.sentences for part in _parts(sentence, labels)]
    if sum(map(len, parts)) > MAX_CASE_BYTES:
        head["trimmed"] = True
        parts = list(_around_evidence(case, labels))
    return b"\n".join([_line(**head), *parts])


def _line(**fields: object) -> bytes:
    return script_json({name: value for name, value in fields.items() if value})


def _head(case: Case) -> dict[str, Any]:
    return case.model_dump(include=_AS_STORED) | {
        "status": case.status,
        "failure": case.failure and FAILURES[case.failure],
        "digest": seen_digest(case),
        "sentences_digest": case.sentences and case.sentences_digest,
        "draft": case.answer_text,
        "answer": [
            part.model_dump(exclude={"verdict"}, exclude_none=True)
            | ({"problem": in_words(part.problem, PROBLEMS)} if part.problem else {})
            for part in case.answer
        ],
        "unread_notes": [
            note.model_dump() | {"reason": in_words(note.reason, UNREAD)}
            for note in case.unread_notes
        ],
    }


def _parts(s: Sentence, labels: Mapping[str, Label], *, after_cut: bool = False) -> list[bytes]:
    """Fields that repeat together share a part."""
    return [
        _line(id=s.id, text=s.unescaped or s.text, paragraph=s.paragraph),
        _line(note_id=s.note_id, date=s.date, section=s.section, heading=s.heading),
        _line(before=s.before, after=s.after, after_cut=after_cut),
        _line(score=round(s.score, 2), confidence=round(s.confidence, 2), votes=s.votes),
        _line(
            label=s.label,
            selected=s.selected,
            key=labels.get(s.id),
            key_error=key_error(s, labels),
            outdated_by=s.outdated_by,
            disputed_by=s.disputed_by,
        ),
    ]


def _around_evidence(case: Case, labels: Mapping[str, Label]) -> Iterator[bytes]:
    ids: set[str | None] = {*case.appended_citations}
    ids.update(id_ for part in (*case.answer, *(case.alignment or ())) for id_ in part.citations)
    ids.update(id_ for s in case.evidence for id_ in (s.id, s.outdated_by, s.disputed_by))
    kept = {
        place + step
        for place, sentence in enumerate(case.sentences)
        if sentence.id in ids
        for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)
    }
    for place, sentence in enumerate(case.sentences):
        if place in kept:
            yield from _parts(sentence, labels, after_cut=place > 0 and place - 1 not in kept)
