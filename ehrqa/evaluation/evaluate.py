"""Runs a profile on a labelled inbox, and gives the figures."""

from collections.abc import Sequence

from ehrqa.answer.prompts import shown_sentences
from ehrqa.charts.survey import survey_input
from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.evaluation.inbox import SHARES, Inbox, Marks, figures_of, holds, marks_of
from ehrqa.pipeline.job import run_job
from ehrqa.pipeline.progress import warn
from ehrqa.runs.counts import Counts
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import PHASES
from ehrqa.runs.materials import load_materials
from ehrqa.runs.summary import busy_seconds

Figures = dict[str, float | None]
_MEANS = {
    "reading_grade": "reading grade",
    "requests_per_message": "requests a message",
    "prompt_tokens_per_message": "prompt tokens a message",
    "cached_tokens_per_message": "  of which cached",
    "output_tokens_per_message": "output tokens a message",
    "seconds_per_message": "seconds a message",
}


def evaluate(
    inbox: Inbox, folder: RunFolder, settings: Settings, sample: int | None, *, baseline: bool
) -> Figures:
    """The baseline's figures have the same names, after `baseline_`."""
    if baseline and not settings.has_writer:
        raise InputError("--baseline needs a language model: add --server and --model")
    questions, notes = inbox.questions.uri, inbox.notes.uri
    ids = {record.case_id for record in survey_input(questions, notes, settings, None).records()}
    if strays := ids ^ inbox.expected.keys():
        raise InputError(
            f"{len(strays):,} case ids, such as {min(strays)}, are in only one of "
            f"{inbox.questions.name} and expected.jsonl"
        )
    run_job(questions, folder, settings, notes=notes, sample=sample)
    marks = [marks_of(case, inbox.expected[case.case_id]) for case in folder.cases()]
    costs = [counts for phase in PHASES for counts in folder.counts(phase).values()]
    figures = _figures([*marks, *_selected(inbox, folder, settings)], costs, len(marks))
    if baseline:
        from ehrqa.evaluation.baseline import run_baseline

        marks, costs = run_baseline(folder, load_materials(settings, warn), inbox.expected)
        plain = _figures(marks, costs, len(marks))
        figures |= {f"baseline_{name}": value for name, value in plain.items()}
    return figures


def _selected(inbox: Inbox, folder: RunFolder, settings: Settings) -> list[Marks]:
    """What the writer is shown, for the messages that routing let through."""
    return [
        {"needed_facts_selected": [holds(shown, fact) for fact in expected.facts]}
        for case in folder.cases("select")
        if case.wants_draft and (expected := inbox.expected[case.case_id]).kind == "answerable"
        for shown in [shown_sentences(case, settings.answer)]
    ]


def _figures(marks: Sequence[Marks], costs: Sequence[Counts], messages: int) -> Figures:
    total, count = Counts.total(costs), messages or 1
    figures = {"messages": messages, **figures_of(marks)}
    for name in ("requests", "prompt_tokens", "cached_tokens", "output_tokens"):
        figures[f"{name}_per_message"] = round(getattr(total, name) / count, 1)
    return figures | {"seconds_per_message": round(busy_seconds(costs) / count, 2)}


def format_figures(figures: Figures) -> str:
    columns = {"": "ehrqa", "baseline_": "plain prompt"}
    columns = {prefix: title for prefix, title in columns.items() if f"{prefix}failed" in figures}
    rows = [[f"{figures['messages']:,} messages", *columns.values()]]
    for name, title in (SHARES | _MEANS).items():
        rows.append([title, *(_cell(figures, f"{prefix}{name}") for prefix in columns)])
    lines = [f"{title:<38}{''.join(f'{cell:<28}' for cell in cells)}" for title, *cells in rows]
    return "\n".join([*map(str.rstrip, lines), "", "Shares are per cent, with 95% intervals."])


def _cell(figures: Figures, name: str) -> str:
    if (value := figures[name]) is None:
        return "-"
    if f"{name}_of" not in figures:
        return f"{value:,}"
    low, high, count = (figures[f"{name}_{part}"] for part in ("low", "high", "of"))
    return f"{value:.1f} ({low:.0f}-{high:.0f}) of {count:,}"
