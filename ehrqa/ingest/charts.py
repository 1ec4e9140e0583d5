"""From a question and the notes that it may see to a case."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from ehrqa.config import Settings
from ehrqa.ingest.limits import MAX_NOTE_CHARS, screen
from ehrqa.ingest.sentences import Span, split_note
from ehrqa.ingest.shortlist import shortlist
from ehrqa.ingest.sources import Note, Question
from ehrqa.records import Case, Reason, Sentence, one_line

_UNDATED = datetime.min.replace(tzinfo=UTC)


def question_key(question: Question) -> str | None:
    """Which notes a question needs. A patient_id always decides, so a note_id can only narrow."""
    if question.failure or question.note or question.sentences:
        return None
    if question.patient_id:
        return _patient_key(question.patient_id)
    return f"note:{question.note_id}" if question.note_id else None


def note_keys(note: Note) -> list[str]:
    owner = [_patient_key(note.patient_id)] if note.patient_id else []
    return owner + [f"note:{name}" for name in _names(note)]


def _patient_key(patient_id: str) -> str:
    return f"patient:{patient_id.removeprefix('Patient/')}"


def _names(note: Note) -> set[str]:
    """A FHIR note also answers to its bare id."""
    kind, _, bare = note.note_id.partition("/")
    return (
        {note.note_id, bare}
        if kind in ("DocumentReference", "DiagnosticReport")
        else {note.note_id}
    )


class CaseBuilder:
    def __init__(self, settings: Settings, *, owners_known: bool = True) -> None:
        self._settings = settings
        self._owners_known = owners_known
        self._spans: dict[str, list[Span]] = {}  # by text, so that a note is split once
        self._skipped: set[tuple[str, str | None, str]] = set()

    @property
    def skipped(self) -> Counter[str]:
        """How many notes some question did not see, by reason."""
        return Counter(reason for reason, _, _ in self._skipped)

    def build(self, record: Question | Case, notes: Sequence[Note] = ()) -> Case:
        """`notes` may be anyone's: only those with the question's key are used."""
        only_question = self._settings.question.only
        if isinstance(record, Case):
            case = record
        else:
            fields = {"case_id", "question", "narrative", "patient_id", "failure"}
            case = Case(**record.model_dump(include=fields))
            if not case.failure and not only_question:
                case.failure = self._add_sentences(case, record, notes)
        if only_question:
            case.sentences = []
        return screen(case, needs_sentences=not only_question)

    def _add_sentences(
        self, case: Case, question: Question, notes: Sequence[Note]
    ) -> Reason | None:
        if question.sentences:
            case.sentences = [
                Sentence(id=str(number), text=text.strip(), note_id=question.note_id)
                for number, text in enumerate(question.sentences, 1)
            ]
            return None
        if question.note:
            chart = [Note(note_id=question.note_id or question.case_id, text=question.note)]
        elif isinstance(found := self._chart(question, notes), Reason):
            return found
        else:
            chart = found
        if any(len(note.text) > MAX_NOTE_CHARS for note in chart):
            return Reason.TOO_LARGE
        case.patient_id = case.patient_id or chart[0].patient_id
        query = f"{case.question} {case.narrative}"
        case.sentences = shortlist(query, self._split(chart), self._settings.input.sentence_budget)
        return None

    def _chart(self, question: Question, notes: Sequence[Note]) -> list[Note] | Reason:
        """The notes that the question sees, oldest first."""
        key = question_key(question)
        if question.patient_id and not self._owners_known:
            return Reason.NOTE_OWNER_UNKNOWN
        chart = [note for note in notes if key in note_keys(note)]
        if question.note_id:
            chart = [note for note in chart if question.note_id in _names(note)]
            if not chart:
                return Reason.NOTE_NOT_FOUND
        if len({note.patient_id and _patient_key(note.patient_id) for note in chart}) > 1:
            return Reason.NOTE_AMBIGUOUS
        if asked_at := question.asked_at:
            self._skip("undated_note", [note for note in chart if not note.date])
            chart = [note for note in chart if note.date and note.date <= asked_at]
        # Of copies, the newest stays, and on a tie the DocumentReference, which sorts last.
        by_text: dict[str, Note] = {}
        for note in sorted(chart, key=lambda note: (note.date or _UNDATED, note.note_id)):
            if copy := by_text.pop(text := one_line(note.text), None):
                self._skip("duplicate_text", [copy])
            by_text[text] = note
        chart = list(by_text.values())
        if len({note.note_id for note in chart}) < len(chart):
            return Reason.NOTE_AMBIGUOUS  # A citation could not say which it meant.
        return chart or (Reason.NO_NOTES if key else Reason.NO_SENTENCES)

    def _skip(self, reason: str, notes: Sequence[Note]) -> None:
        self._skipped.update((reason, note.patient_id, note.note_id) for note in notes)

    def _split(self, chart: Sequence[Note]) -> list[Sentence]:
        sentences: list[Sentence] = []
        for note in chart:
            if note.text not in self._spans:
                self._spans[note.text] = split_note(note.text)
            first_paragraph = sentences[-1].paragraph + 1 if sentences else 0
            date = note.date.date().isoformat() if note.date else None
            sentences += [
                Sentence(
                    id=str(number),
                    text=note.text[span.start : span.end],
                    paragraph=first_paragraph + span.paragraph,
                    note_id=note.note_id,
                    section=span.section,
                    date=date,
                    start=span.start,
                    end=span.end,
                )
                for number, span in enumerate(self._spans[note.text], len(sentences) + 1)
            ]
        return sentences
