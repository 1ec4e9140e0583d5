"""Sizes a run without Ray or a model."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from ehrqa.charts.builder import CaseBuilder
from ehrqa.charts.funnel import Funnel
from ehrqa.charts.join import join_in_memory
from ehrqa.charts.survey import EarlierRuns, Survey, survey_input
from ehrqa.config import EngineKind, ModelSettings, Settings
from ehrqa.inputs.files import NoteFiles
from ehrqa.inputs.sources import Question
from ehrqa.pipeline.estimate import count_work, hours_from_rates, projected_hours
from ehrqa.pipeline.progress import warn
from ehrqa.reasons import CURES, Skip
from ehrqa.records import Case
from ehrqa.runs.materials import fit_to_input, load_materials

_RAW_CASES_MEASURED = 200  # splitting is slow, so the rest are extrapolated


def describe_plan(
    source: str,
    notes: str | None,
    settings: Settings,
    sample: int | None,
    rates: str | None,
    earlier: EarlierRuns | None = None,
) -> str:
    materials = load_materials(settings, warn)
    survey = survey_input(source, notes, settings, sample, earlier)
    fit_to_input(materials, survey, warn)
    if not survey.cases:
        return _table([("Cases", "0: nothing is new"), *_skipped(survey.skipped)])
    cases, funnel = _cases(survey)
    measured = count_work(cases, materials)
    scale = survey.cases / measured["cases"]
    total = Counter({name: round(count * scale) for name, count in measured.items()})
    basis = f" (estimated from the first {measured['cases']} cases)" if scale > 1 else ""
    rows = [("Cases", f"{survey.cases:,}"), ("Sentences", f"{total['sentences']:,}{basis}")]
    rows += [("Will fail", f"{total[why]:,} {why}. {CURES[why]}") for why in CURES if total[why]]
    rows += _notes(funnel, survey, measured["gaps"])
    if total["searched"]:
        rows += [("Search", f"about {total['searched']:,} sentences of long charts, on the CPUs")]
    rows += [("Classifier", _describe(settings.classifier))]
    if settings.casts_votes:
        rows += [
            (
                "  prompts",
                "at most {votes:,} for votes, and {routing:,} for routing".format_map(total),
            ),
            (
                "  tokens",
                "about {vote_tokens:,}, of which {new_tokens:,} are not cached".format_map(total),
            ),
        ]
    elif settings.writer_selects:
        rows += [("  prompts", "{routing:,} for routing, and none for votes".format_map(total))]
    else:
        rows += [("  tokens", "about {new_tokens:,} for the small models".format_map(total))]
    rows += [("Writer", _describe(settings.writer))]
    if settings.has_writer:
        rows += [
            ("  tokens", "at most about {write_tokens:,}, for {long:,} cases".format_map(total))
        ]
    # One model runs at a time, so the larger pool decides.
    gpus = max(m.gpus * (m.replicas or 1) for m in (settings.classifier, settings.writer))
    rows += [("GPUs", f"{gpus} needed" if gpus else "none needed")]
    if gpus:
        rows += [
            (
                "GPU hours",
                hours_from_rates(total, rates) if rates else projected_hours(total, settings),
            )
        ]
    return _table(rows)


def _table(rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"{name:<12}{text}" for name, text in rows)


def _skipped(counts: Counter[Skip]) -> list[tuple[str, str]]:
    return [("Skipped", f"{count:,} {why}") for why, count in counts.most_common()]


def _cases(survey: Survey) -> tuple[Iterable[Case], Funnel]:
    if not survey.has_raw_text:
        return map(CaseBuilder(survey.settings).build, survey.records()), Funnel()
    first = islice(survey.records(), _RAW_CASES_MEASURED)
    questions = [record for record in first if isinstance(record, Question)]
    notes = NoteFiles(survey.note_files, survey.settings.input)
    return join_in_memory(questions, survey.people, notes, survey.settings)


def _notes(funnel: Funnel, survey: Survey, gaps: int) -> list[tuple[str, str]]:
    rows = _skipped(survey.skipped + funnel.skipped)
    if not survey.has_raw_text:
        return rows
    whose = (
        f"the first {funnel.cases} questions" if funnel.cases < survey.cases else "the questions"
    )
    return [
        ("Notes", f"{funnel.read:,} read for {whose}; {funnel.unasked:,} are other patients'"),
        *rows,
        ("Gaps", f"{gaps:,} of {whose} have unread notes"),
    ]


def _describe(model: ModelSettings) -> str:
    if model.kind is EngineKind.NONE:
        return "none: answers quote the note"
    if model.kind is EngineKind.OPENAI:
        return f"{model.model} at {model.base_url}"
    each = f"{model.gpus} GPU{'s on one node' * (model.gpus > 1)}" if model.gpus else "the CPU"
    return f"{model.model}; replicas: {model.replicas or 'as many as fit'}, each on {each}"
