"""From a question and the notes that it sees to a case of numbered sentences."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter

from ehrqa.charts.chart import View, day_of
from ehrqa.charts.confidential import marked_parts
from ehrqa.charts.currency import mark_outdated
from ehrqa.charts.messages import THREAD_CHARS, asks_of, is_by_proxy, with_thread, without_history
from ehrqa.charts.red_flags import RedFlags, load_red_flags
from ehrqa.charts.search import ChartIndex, MeaningIndex
from ehrqa.charts.splitting.repairs import unescaped
from ehrqa.charts.splitting.sentences import Span, split_note
from ehrqa.clinical.vocabulary import drug_names
from ehrqa.config import InputSettings, Settings
from ehrqa.engines.protocol import Embed
from ehrqa.inputs.documents.document import Labelled
from ehrqa.inputs.limits import MAX_QUESTION_CHARS, screen
from ehrqa.inputs.note_text import with_cell
from ehrqa.inputs.sources import Note, Question, label_exclusion
from ehrqa.reasons import Reason
from ehrqa.records import Case, Caveat, Sentence, UnreadNote

_FROM_THE_QUESTION = {"case_id", "question", "narrative", "patient_id", "failure", "sender"}
_FROM_THE_QUESTION |= {"message_id", "thread", "security_labels"}
_PRESSING = re.compile(r"(?<!non.)(?<!not.)\b(?:stat|asap|urgent|high|emergen\w+)\b", re.I)
_CHARACTERS = 400  # on each side


class CaseBuilder:
    def __init__(
        self, settings: Settings, embed: Embed | None = None, flags: RedFlags | None = None
    ) -> None:
        """Without `embed`, a large chart is searched by its words, whatever the settings."""
        self._settings, self._embed = settings, embed
        self._flags = flags or load_red_flags(settings.route)
        self._split_note = cache(split_note)
        self._last: SplitChart | None = None

    def build(self, record: Question | Case, view: View | None = None) -> Case:
        """Without a view, a question has only the text that it brings."""
        only_question, chart = self._settings.question.only, None
        if isinstance(record, Case):
            case = record
        else:
            case = self._case_of(record)
            if not case.failure and not only_question:
                chart = self._add_chart(case, record, view or self._own_note(record))
            if self._flags:
                self._raise_alarm(case, record, chart.sentences if chart else case.sentences)
        if chart:
            case.sentences = chart.sentences_for(case)
        if only_question:
            case.sentences = []
        return screen(
            case, needs_sentences=not (only_question or Caveat.HELD_BACK in case.warnings)
        )

    def _case_of(self, question: Question) -> Case:
        case = Case(**question.model_dump(include=_FROM_THE_QUESTION))
        case.asked_at = question.asked_at.isoformat() if question.asked_at else None
        by_proxy = question.by_proxy
        if self._flags and len(case.narrative) <= MAX_QUESTION_CHARS:
            own, history = without_history(case.narrative)
            case.own_words = own if own != case.narrative else None
            case.thread += [history[:THREAD_CHARS]] if history else []
            by_proxy |= is_by_proxy(own)
        case.warnings = [Caveat.PROXY] if by_proxy else []
        return case

    def _raise_alarm(self, case: Case, question: Question, chart: Sequence[Sentence]) -> None:
        assert self._flags
        message, day = case.message[:MAX_QUESTION_CHARS], case.asked_at and case.asked_at[:10]
        if alarm := self._flags.alarm(message, chart, day, "".join(case.thread[-1:])):
            case.raise_alarm(alarm.reason, alarm.words)
            if alarm.sentence:
                case.urgent_sentence = alarm.sentence.id
        elif _PRESSING.search(question.priority):
            case.raise_alarm("the sender's priority", question.priority)

    def _own_note(self, question: Question) -> View:
        note = Note(note_id=question.note_id or question.case_id)
        note = with_cell(note, question.note or "", self._settings.input)
        reason = note.left_out or note.lost_part
        if not question.note and (question.note_id or question.patient_id):
            return View(failure=Reason.NOTE_NOT_FOUND if question.note_id else Reason.NO_NOTES)
        return View([note] if note.text else [], [(note, reason)] if reason else [])

    def _add_chart(self, case: Case, question: Question, view: View) -> "SplitChart | None":
        if question.sentences:
            case.sentences = [
                Sentence(id=str(number), text=text.strip(), note_id=question.note_id)
                for number, text in enumerate(question.sentences, 1)
            ]
            return None
        case.failure = view.failure
        gaps = {
            (day_of(n, self._settings.input) or "", n.note_id, why)
            for n, why in view.left_out
            if why.is_gap
        }
        case.unread_notes = [
            UnreadNote(note_id=note_id, date=day or None, reason=why)
            for day, note_id, why in sorted(gaps)
        ]
        case.warnings += [Caveat.UNREAD_NOTES] if gaps else []
        case.warnings += [Caveat.NEWER_NOTES] if view.has_newer else []
        chart = None
        if view.notes and not view.failure:
            case.patient_id = case.patient_id or view.notes[0].patient_id
            # A patient's questions come together, and those that see the same notes share the work.
            if not self._last or view.notes != self._last.notes:
                self._last = SplitChart(view.notes, self._split_note, self._settings, self._embed)
            chart = self._last
        case.warnings += (
            [Caveat.HELD_BACK] if view.holds_back or (chart and chart.holds_back) else []
        )
        return chart


class SplitChart:
    def __init__(
        self,
        notes: Sequence[Note],
        split: Callable[[str], list[Span]],
        settings: Settings,
        embed: Embed | None,
    ) -> None:
        self.notes, self._settings, self._embed = notes, settings, embed
        self.sentences: list[Sentence] = []
        self.holds_back, self._secret_drugs = False, set[str]()
        for note in notes:
            self._add(note, [Span(0, len(note.text), 0, None)] if note.fact else split(note.text))
        if (
            self._secret_drugs
        ):  # What else names them may be a copy of a secret, or outdated by one.
            self.sentences = [
                s for s in self.sentences if not drug_names(s.line) & self._secret_drugs
            ]
        if not settings.chart.as_published:
            mark_outdated(self.sentences, {note.note_id: note.fact for note in notes if note.fact})

    def sentences_for(self, case: Case) -> list[Sentence]:
        kept, budget = self.sentences, self._settings.input.sentence_budget
        if len(kept) > budget:
            if isinstance(index := self._index, MeaningIndex):
                places = index.best([with_thread(ask, case) for ask in asks_of(case)], budget)
                places += index.later_changes(places)
            else:
                places = index.best(f"{case.question} {case.narrative}", budget)
            kept = [kept[place] for place in places]
        # A sentence that a later one overrules is never left without it.
        ids = {id_ for s in kept for id_ in (s.id, s.outdated_by, s.disputed_by, *s.read_with)}
        ids |= {id_ for s in self.sentences if s.id in ids for id_ in s.read_with}
        return with_surroundings(self.sentences, {*ids, case.urgent_sentence})

    @cached_property
    def _index(self) -> ChartIndex | MeaningIndex:
        if self._embed and not self._settings.chart.as_published:
            return MeaningIndex(self.sentences, self._embed)
        return ChartIndex(self.sentences)

    def _add(self, note: Note, spans: list[Span]) -> None:
        first_paragraph = self.sentences[-1].paragraph + 1 if self.sentences else 0
        date, parts = day_of(note, self._settings.input), [*note.labelled, *marked_parts(note.text)]
        if secrets := [p for p in parts if label_exclusion([p.label], self._settings.input)]:
            self.holds_back, parts = True, [part for part in parts if part not in secrets]
            self._secret_drugs.update(*(drug_names(note.text[s.start : s.end]) for s in secrets))
            # Split apart, so that no secret heading stays on the sentences after it.
            spans = split_note(_blanked(note.text, secrets))
            spans = [span for span in spans if not _labels_at(span, secrets)]
        self.sentences += [
            Sentence(
                id=str(number),
                text=(text := note.text[span.start : span.end]),
                paragraph=first_paragraph + span.paragraph,
                note_id=note.note_id,
                section=span.section,
                date=date,
                start=span.start,
                end=span.end,
                heading=" > ".join(filter(None, [note.caption, span.heading])) or None,
                is_heading=span.is_heading,
                record=note.fact.kind if note.fact else None,
                security_labels=sorted({*note.security_labels, *_labels_at(span, parts)}),
                unescaped=plain if (plain := unescaped(text)) != text else None,
            )
            for number, span in enumerate(spans, len(self.sentences) + 1)
        ]


def readable_notes(notes: Iterable[Note], settings: InputSettings) -> list[dict[str, str | None]]:
    """For a reviewer. What is held back is blanked, so that offsets still hold."""
    return [
        {"note_id": note.note_id, "date": day_of(note, settings), "type": note.type, "text": text}
        for note in notes
        for parts in [[*note.labelled, *marked_parts(note.text)]]
        for text in [
            _blanked(note.text, [p for p in parts if label_exclusion([p.label], settings)], "░")
        ]
    ]


def _labels_at(span: Span, parts: Iterable[Labelled]) -> set[str]:
    return {part.label for part in parts if part.start < span.end and span.start < part.end}


def _blanked(text: str, parts: Iterable[Labelled], blank: str = "\n") -> str:
    letters = list(text)
    for _, start, end in parts:
        letters[start:end] = blank * len(letters[start:end])
    return "".join(letters)


def with_surroundings(chart: Sequence[Sentence], kept: Collection[str | None]) -> list[Sentence]:
    """Copies of the kept sentences. A gap that is short enough is given whole, and only once."""
    found: list[Sentence] = []
    for _, note in groupby(chart, attrgetter("note_id")):
        last: Sentence | None = None
        gap: list[Sentence] = []
        for sentence in note:
            if sentence.id not in kept:
                gap.append(sentence)
                continue
            copy = sentence.model_copy()
            if gap:
                _bridge(last, _text(gap), copy)
            found.append(last := copy)
            gap = []
        if last and gap:
            _bridge(last, _text(gap), None)
    return found


def _bridge(first: Sentence | None, text: str, second: Sentence | None) -> None:
    if first and second and len(text) <= 2 * _CHARACTERS:
        first.after = text
        return
    is_whole = len(text) <= _CHARACTERS
    if first:
        first.after = text if is_whole else f"{text[:_CHARACTERS].rsplit(None, 1)[0]} …"
    if second:
        second.before = text if is_whole else f"… {text[-_CHARACTERS:].split(None, 1)[-1]}"


def _text(sentences: Iterable[Sentence]) -> str:
    return "\n".join(sentence.line for sentence in sentences)
