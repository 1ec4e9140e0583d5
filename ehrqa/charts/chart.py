"""The notes that were fetched for one key, and which of them a question sees."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ehrqa.charts import identity
from ehrqa.charts.binaries import join_forms
from ehrqa.charts.identity import newest, replaced
from ehrqa.charts.rows import join_rows
from ehrqa.config import InputSettings
from ehrqa.inputs.cells import as_local
from ehrqa.inputs.sources import Note, Person, Question
from ehrqa.reasons import EXCLUDED, WITHDRAWN, Reason, Skip
from ehrqa.records import one_line

_RESULTS_KEPT, _VITALS_KEPT = 10, 3  # of each test
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass
class View:
    """A chart as one question sees it."""

    notes: list[Note] = field(default_factory=list)  # the oldest first
    left_out: list[tuple[Note, Skip]] = field(default_factory=list)
    failure: Reason | None = None
    holds_back: bool = False  # a confidential note
    has_newer: bool = False  # than the message, which it does not show

    def leave_out(self, notes: Sequence[Note], reason: Skip) -> None:
        self.left_out += [(note, reason) for note in notes]
        gone = set(map(id, notes))
        self.notes = [note for note in self.notes if id(note) not in gone]


class Chart:
    def __init__(
        self,
        notes: Sequence[Note],
        people: Sequence[Person],
        asked: Collection[str],
        settings: InputSettings,
        strays: Sequence[Note] = (),
    ) -> None:
        """`asked` are the keys of all the run's questions. `strays` have an id much like its."""
        self._strays = [(note, Skip.SIMILAR_ID) for note in strays if not note.left_out]
        self._people, self._settings = people, settings
        is_deleted = any(person.left_out for person in newest(people))
        self.notes = []
        for note in sorted(_with_reports(join_rows(join_forms(notes), settings)), key=_order):
            refusal = identity.note_refusal(note, people, asked, settings)
            reason = Skip.DELETED if is_deleted else refusal
            self.notes.append(note.without_text(reason) if reason and not note.left_out else note)

    def view(self, question: Question, relatives: Sequence[Person] = ()) -> View:
        notes = [note for note in self.notes if not note.left_out or note.left_out.is_gap]
        if identity.is_in_doubt(question, notes, [*self._people, *relatives], self._settings):
            return View(failure=Reason.PATIENT_AMBIGUOUS)
        secret = [note for note in self.notes if note.left_out is Skip.CONFIDENTIAL]
        if question.note_id:
            secret = [note for note in secret if question.note_id in identity.names_of(note)]
            notes = [note for note in notes if question.note_id in identity.names_of(note)]
            if not notes:
                return View(failure=Reason.NOTE_NOT_FOUND, holds_back=bool(secret))
        if len({note.patient_id and identity.patient_key(note.patient_id) for note in notes}) > 1:
            return View(failure=Reason.NOTE_AMBIGUOUS)

        asked_at = question.asked_at if self._settings.as_of == "message" else None
        filed = [n for n in self.notes if not asked_at or (_filed(n) or asked_at) <= asked_at]
        seen, older = set(map(id, filed)), set(map(id, replaced(filed)))
        view = View([note for note in notes if id(note) in seen])
        view.holds_back = any(id(note) in seen for note in secret)
        view.has_newer = len(view.notes) < len(notes)
        view.leave_out([note for note in view.notes if id(note) in older], Skip.OLDER_VERSION)
        view.left_out += [(note, note.left_out) for note in view.notes if note.left_out]
        view.notes = [note for note in view.notes if not note.left_out]
        if asked_at:
            view.leave_out([note for note in view.notes if not _filed(note)], Skip.UNDATED)
        # Of copies, the newest stays, and on a tie the DocumentReference, which sorts last.
        kept = {
            id(note)
            for note in {(one_line(n.text), n.fact and n.date): n for n in view.notes}.values()
        }
        view.leave_out([note for note in view.notes if id(note) not in kept], Skip.DUPLICATE_TEXT)
        view.leave_out(_older_results(view.notes), Skip.OLDER_RESULT)
        view.left_out += [(note, note.lost_part) for note in view.notes if note.lost_part]
        view.left_out += self._strays
        if len({note.note_id for note in view.notes}) < len(view.notes):
            view.failure = Reason.NOTE_AMBIGUOUS  # A citation could not say which it meant.
        elif not (view.notes or view.holds_back):
            view.failure = Reason.NO_NOTES
        return view


def _with_reports(notes: list[Note]) -> Iterator[Note]:
    """What withdraws, hides or qualifies a report does the same to its results."""
    reports = {name: note for note in notes for name in note.results}
    names = {note.note_id for note in notes}
    for note in notes:
        if report := reports.get(note.note_id):
            if report.left_out and report.left_out in (*WITHDRAWN, *EXCLUDED):
                note = note.without_text(report.left_out)
            labels = [*note.security_labels, *report.security_labels]
            caption = " > ".join(filter(None, [report.caption, report.type]))
            note = note.but(caption=caption, security_labels=labels)
        if note.results and names.issuperset(note.results):
            if note.left_out is Skip.CODED_RESULTS:
                continue
            note = note.but(lost_part=None) if note.lost_part is Skip.CODED_RESULTS else note
        yield note


def _older_results(notes: Sequence[Note]) -> list[Note]:
    """Years of one measurement would crowd out all else."""
    seen, older = Counter[str](), []
    for note in reversed(notes):
        if note.fact and note.fact.kind == "result":
            seen[note.fact.name] += 1
            if seen[note.fact.name] > (_VITALS_KEPT if note.fact.is_frequent else _RESULTS_KEPT):
                older.append(note)
    return older


def day_of(note: Note, settings: InputSettings) -> str | None:
    moment = note.date or note.filed
    return as_local(moment, settings).date().isoformat() if moment else None


def _filed(note: Note) -> datetime | None:
    return note.filed or note.date


def _order(note: Note) -> tuple[datetime, datetime, str]:
    return note.date or note.filed or _UNDATED, _filed(note) or _UNDATED, note.note_id
