"""From a question and the notes that it sees to a case."""

from functools import cache

from ehrqa.charts.chart import View, day_of
from ehrqa.charts.split_chart import SplitChart
from ehrqa.charts.splitting.sentences import split_note
from ehrqa.config import Settings
from ehrqa.engines.protocol import Embed
from ehrqa.inputs.limits import screen
from ehrqa.inputs.note_text import with_cell
from ehrqa.inputs.sources import Note, Question
from ehrqa.reasons import Reason
from ehrqa.records import Case, Caveat, Sentence, UnreadNote

_FROM_THE_QUESTION = {"case_id", "question", "narrative", "patient_id", "failure", "sender"}
_FROM_THE_QUESTION |= {"message_id"}


class CaseBuilder:
    def __init__(self, settings: Settings, embed: Embed | None = None) -> None:
        """Without `embed`, a large chart is searched by its words, whatever the settings."""
        self._settings, self._embed = settings, embed
        self._split_note = cache(split_note)
        self._last: SplitChart | None = None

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
            case.headings_scored = self._settings.chart.headings
            # A patient's questions come together, and those that see the same notes share the work.
            if not self._last or view.notes != self._last.notes:
                self._last = SplitChart(view.notes, self._split_note, self._settings, self._embed)
            case.sentences = self._last.sentences_for(case)
