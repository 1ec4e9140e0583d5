"""The join's last step: from some questions, and all that was fetched for them, to cases."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain

from ehrqa.charts import identity
from ehrqa.charts.builder import CaseBuilder
from ehrqa.charts.chart import Chart, View
from ehrqa.charts.funnel import Funnel
from ehrqa.config import Settings
from ehrqa.engines.protocol import Embed
from ehrqa.inputs.sources import Note, Person, Question
from ehrqa.reasons import Reason, Skip
from ehrqa.records import Case


def build_cases(
    questions: Iterable[Question],
    fetched: Iterable[Note | Person],
    asked: Collection[str],
    settings: Settings,
    funnel: Funnel,
    *,
    owners_known: bool,
    embed: Embed | None,
) -> Iterator[Case]:
    notes: defaultdict[str, list[Note]] = defaultdict(list)
    people: defaultdict[str, list[Person]] = defaultdict(list)
    for record in fetched:
        if isinstance(record, Person):
            people[identity.person_key(record)].append(record)
        else:
            for key in identity.note_keys(record):
                notes[key].append(record)
    fates: set[tuple[Skip | None, str | None, str]] = set()  # A note counts once for each.

    @cache
    def chart(key: str) -> Chart:
        found = Chart(notes[key], people[key], asked, settings.input)
        fates.update((n.left_out, n.patient_id, n.note_id) for n in found.notes if n.left_out)
        return found

    builder = CaseBuilder(settings, embed)
    for question in _by_chart(questions):
        view = None
        if question_key := identity.question_key(question):
            view = chart(question_key).view(question, people[question.sender or ""])
            if question.patient_id and not owners_known:
                view = View(failure=Reason.NOTE_OWNER_UNKNOWN)
            fates.update((reason, n.patient_id, n.note_id) for n, reason in view.left_out)
            fates.update((None, n.patient_id, n.note_id) for n in view.notes if not view.failure)
        funnel.cases += 1
        funnel.read += bool(question.note)
        yield builder.build(question, view)
    funnel.read += sum(reason is None for reason, _, _ in fates)
    funnel.skipped.update(reason for reason, _, _ in fates if reason)


def _by_chart(questions: Iterable[Question]) -> Iterator[Question]:
    """Together, a chart's questions share its splitting, its index, and later its vectors."""
    groups: defaultdict[str | int, list[Question]] = defaultdict(list)
    for place, question in enumerate(questions):
        groups[identity.question_key(question) or place].append(question)
    return chain.from_iterable(groups.values())
