"""From a question and the notes that it sees to a case."""

from collections.abc import Sequence

from ehrqa.charts.chart import View, day_of
from ehrqa.charts.currency import mark_outdated
from ehrqa.charts.shortlist import shortlist
from ehrqa.charts.splitting.escapes import unescaped
from ehrqa.charts.splitting.sentences import Span, split_note
from ehrqa.charts.surroundings import with_surroundings
from ehrqa.config import Settings
from ehrqa.inputs.limits import screen
from ehrqa.inputs.note_text import with_cell
from ehrqa.inputs.sources import Note, Question
from ehrqa.reasons import Reason
from ehrqa.records import Case, Caveat, Sentence, UnreadNote

_FROM_THE_QUESTION = {"case_id", "question", "narrative", "patient_id", "failure", "sender"}
_FROM_THE_QUESTION |= {"message_id"}


class CaseBuilder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._spans: dict[str, list[Span]] = {}  # by text, so that a note is split once
        self._last: tuple[Sequence[Note], list[Sentence]] = [], []

    def build(self, record: Question | Case, view: View | None = None) -> Case:
        """Without a view, a question has only the text that it brings."""
        only_question = self._settings.question.only
        if isinstance(record, Case):
            case = record
        else:
            case = Case(**record.model_dump(include=_FROM_THE_QUESTION))
            case.asked_at = record.asked_at.isoformat() if record.asked_at else None
            case.warnings = [Caveat.PROXY] if record.by_proxy else []
            if not case.failure and not only_question:
                self._add_sentences(case, record, view or self._own_note(record))
        if only_question:
            case.sentences = []
        return screen(case, needs_sentences=not only_question)

    def _own_note(self, question: Question) -> View:
        note = Note(note_id=question.note_id or question.case_id)
        note = with_cell(note, question.note or "", self._settings.input)
        reason = note.left_out or note.lost_part
        if not question.note and (question.note_id or question.patient_id):
            return View(failure=Reason.NOTE_NOT_FOUND if question.note_id else Reason.NO_NOTES)
        return View([note] if note.text else [], [(note, reason)] if reason else [])

    def _add_sentences(self, case: Case, question: Question, view: View) -> None:
        if question.sentences:
            case.sentences = [
                Sentence(id=str(number), text=text.strip(), note_id=question.note_id)
                for number, text in enumerate(question.sentences, 1)
            ]
            return
        case.failure = view.failure
        gaps = {(day_of(n) or "", n.note_id, why) for n, why in view.left_out if why.is_gap}
        case.unread_notes = [
            UnreadNote(note_id=note_id, date=day or None, reason=why)
            for day, note_id, why in sorted(gaps)
        ]
        case.warnings += [Caveat.UNREAD_NOTES] if gaps else []
        if view.notes and not view.failure:
            case.patient_id = case.patient_id or view.notes[0].patient_id
            query, budget = (
                f"{case.question} {case.narrative}",
                self._settings.input.sentence_budget,
            )
            sentences = self._sentences(view.notes)
            case.headings_scored = self._settings.chart.headings
            kept = shortlist(query, sentences, budget, case.scored_line)
            # A sentence that a later one overrules is never left without it.
            ids = {id_ for s in kept for id_ in (s.id, s.outdated_by, s.disputed_by)}
            case.sentences = with_surroundings(sentences, ids)

    def _sentences(self, notes: Sequence[Note]) -> list[Sentence]:
        """Questions that see the same notes, one after another, share the work."""
        if notes != self._last[0]:
            self._last = notes, self._split(notes)
            if self._settings.chart.follow_changes:
                mark_outdated(self._last[1])
        return self._last[1]

    def _split(self, notes: Sequence[Note]) -> list[Sentence]:
        sentences: list[Sentence] = []
        for note in notes:
            if note.text not in self._spans:
                self._spans[note.text] = split_note(note.text)
            first_paragraph = sentences[-1].paragraph + 1 if sentences else 0
            date = day_of(note)
            sentences += [
                Sentence(
                    id=str(number),
                    text=(text := note.text[span.start : span.end]),
                    paragraph=first_paragraph + span.paragraph,
                    note_id=note.note_id,
                    section=span.section,
                    date=date,
                    start=span.start,
                    end=span.end,
                    heading=span.heading,
                    is_heading=span.is_heading,
                    unescaped=plain if (plain := unescaped(text)) != text else None,
                )
                for number, span in enumerate(self._spans[note.text], len(sentences) + 1)
            ]
        return sentences
