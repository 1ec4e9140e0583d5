"""The notes that a question sees, as numbered sentences, and those of them that its case keeps."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ehrqa.charts.asks import asks_of
from ehrqa.charts.chart import day_of
from ehrqa.charts.currency import mark_outdated
from ehrqa.charts.meaning import MeaningIndex
from ehrqa.charts.shortlist import ChartIndex
from ehrqa.charts.splitting.escapes import unescaped
from ehrqa.charts.splitting.sentences import Span
from ehrqa.charts.surroundings import with_surroundings
from ehrqa.config import Settings
from ehrqa.engines.protocol import Embed
from ehrqa.inputs.sources import Note
from ehrqa.records import Case, Sentence


class SplitChart:
    def __init__(
        self,
        notes: Sequence[Note],
        split: Callable[[str], list[Span]],
        settings: Settings,
        embed: Embed | None,
    ) -> None:
        self.notes, self._settings, self._embed = notes, settings, embed
        self._sentences: list[Sentence] = []
        for note in notes:
            self._add(note, split(note.text))
        if settings.chart.follow_changes:
            mark_outdated(self._sentences)

    def sentences_for(self, case: Case) -> list[Sentence]:
        kept, budget = self._sentences, self._settings.input.sentence_budget
        if len(kept) > budget:
            if isinstance(index := self._index, MeaningIndex):
                places = index.best(asks_of(case), budget)
            else:
                places = index.best(f"{case.question} {case.narrative}", budget)
            kept = [kept[place] for place in places]
        # A sentence that a later one overrules is never left without it.
        ids = {id_ for s in kept for id_ in (s.id, s.outdated_by, s.disputed_by)}
        return with_surroundings(self._sentences, ids)

    @cached_property
    def _index(self) -> ChartIndex | MeaningIndex:
        headings = self._settings.chart.headings
        if self._embed and self._settings.chart.by_meaning:
            return MeaningIndex(self._sentences, self._embed, headings=headings)
        return ChartIndex(self._sentences, headings=headings)

    def _add(self, note: Note, spans: list[Span]) -> None:
        first_paragraph = self._sentences[-1].paragraph + 1 if self._sentences else 0
        date = day_of(note)
        self._sentences += [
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
            for number, span in enumerate(spans, len(self._sentences) + 1)
        ]
