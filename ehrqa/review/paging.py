"""A run of any size in reading order, packed into pages. Only one page's text is held in memory."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import IO, Any, NamedTuple

from pydantic_core import to_json

from ehrqa.outputs.reviews import seen_digest
from ehrqa.records import Case, Label, Route, Sentence
from ehrqa.review.flags import (
    FAILURES,
    PROBLEMS,
    UNREAD,
    Priority,
    flags_of,
    in_words,
    key_error,
    priority_of,
)

PAGE_CASES = 1000
PAGE_BYTES = 20 << 20
# Under a limit, thousands of like failures would otherwise leave no room for an answer.
UNANSWERED_AHEAD = 200
PARTS = 5  # of each sentence
MAX_CASE_BYTES = 2 << 20
_NEIGHBOURS = 3  # on each side of a trimmed case's evidence
_AS_STORED = {
    *("case_id", "question", "narrative", "patient_id", "rewritten_question", "method"),
    *("appended_citations", "dropped_citations", "shortened", "alignment", "asked_at"),
    *("warnings", "route", "urgent_words", "urgent_reason", "unanswered", "question_back"),
}


class Entry(NamedTuple):
    """Ordered by its claim to a place within the limit."""

    ahead: bool
    priority: Priority
    earliness: int
    status: str
    is_urgent: bool
    offset: int = 0
    size: int = 0


class Sheet:
    """The data of one page. Equal parts are stored once, so messages share their chart."""

    def __init__(self, cases: Iterable[bytes] = ()) -> None:
        self.heads: list[bytes] = []
        self.sentences: list[bytes] = []  # for each case, the places of its parts
        self.parts: dict[bytes, int] = {}
        self.size = 0
        for packed in cases:
            self.add(packed)

    def add(self, packed: bytes) -> None:
        head, *parts = packed.split(b"\n")
        for part in parts:
            if part not in self.parts:
                self.parts[part] = len(self.parts)
                self.size += len(part) + 1
        self.heads.append(head)
        self.sentences.append(script_json([self.parts[part] for part in parts]))
        self.size += len(head) + len(self.sentences[-1])


class Queue:
    def __init__(self, spool: IO[bytes], limit: int | None = None) -> None:
        self.statuses: Counter[str] = Counter()  # of every case offered
        self.routes: Counter[Route] = Counter()
        self._spool, self._limit = spool, limit
        self._kept: list[Entry] = []

    def offer(self, case: Case, labels: Mapping[str, Label]) -> None:
        self.statuses[case.status] += 1
        self.routes.update([case.route] if case.route else [])
        flags, is_urgent = flags_of(case, labels), case.route is Route.URGENT
        keeps_place = is_urgent or case.status == "answered" or bool(case.asked_at)
        ahead = keeps_place or self.statuses[case.status] <= UNANSWERED_AHEAD
        priority = priority_of(case, flags)
        entry = Entry(ahead, priority, -self.statuses.total(), case.status, is_urgent)
        if len(self._kept) == self._limit:
            if entry < self._kept[0]:
                return
            heapq.heappop(self._kept)
        offset, size = self._spool.tell(), self._spool.write(_pack(case, flags, labels))
        heapq.heappush(self._kept, entry._replace(offset=offset, size=size))

    def pages(self) -> list[list[Entry]]:
        """Call it after the last offer. A case that is larger than a page gets one to itself."""
        pages: list[list[Entry]] = [[]]
        sheet = Sheet()
        for entry in sorted(self._kept, key=attrgetter("priority", "earliness"), reverse=True):
            sheet.add(packed := self._read(entry))
            if pages[-1] and (len(pages[-1]) == PAGE_CASES or sheet.size > PAGE_BYTES):
                pages.append([])
                sheet = Sheet([packed])
            pages[-1].append(entry)
        return pages

    def sheet(self, page: list[Entry]) -> Sheet:
        return Sheet(map(self._read, page))

    def _read(self, entry: Entry) -> bytes:
        self._spool.seek(entry.offset)
        return self._spool.read(entry.size)


def script_json(value: object) -> bytes:
    """One line of JSON that holds no "<", so that no text can end the script element around it."""
    return to_json(value).replace(b"<", b"\\u003c")


def _pack(case: Case, flags: list[str], labels: Mapping[str, Label]) -> bytes:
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
        "urgent_sentence": case.urgent_quotation,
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
