"""The experiment's results as Markdown, CSV and a plot."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from ehrqa.evaluation.ablation.experiment import Experiment
from ehrqa.evaluation.ablation.variants import WHOLE_NOTE, sweeps
from ehrqa.evaluation.scoring.leaderboard import score_rows
from ehrqa.evaluation.scoring.text import TextMetrics
from ehrqa.inputs.key import KeyCase
from ehrqa.outputs.submissions import submission_row
from ehrqa.storage import Location

Row = dict[str, Any]
# Overall, factuality and relevance in Table 1 of Shields-Menard et al. (2025), on the dev set.
PUBLISHED = {
    "Lenient": (42.4, 52.7, 32.1),
    "Strict": (36.1, 46.4, 25.9),
    "Majority vote": (29.3, 34.1, 24.5),
    "One sample": (26.3, 30.3, 22.3),
    "GT-Strict": (74.6, 100.0, 49.2),
    "GT-Lenient": (61.9, 84.4, 39.4),
    WHOLE_NOTE: (35.9, 43.1, 28.7),
}
_PUBLISHED_NAMES = ("published_overall", "published_factuality", "published_relevance")
_HEADLINE = {
    "overall_score": "Overall",
    "overall_factuality_score": "Factuality",
    "interval": "95% interval",
    "overall_relevance_score": "Relevance",
    "unanswered": "Cases unanswered",
} | {name: name.replace("_", " ").capitalize() for name in _PUBLISHED_NAMES}
_CITATIONS = {
    f"{view}_{mean}_{name}": f"{view} {mean} {short}"
    for view in ("strict", "lenient")
    for mean in ("micro", "macro")
    for name, short in (("precision", "P"), ("recall", "R"), ("f1", "F1"))
}
_TEXT = {name: name for name in ("rougeLsum", "medcon", "bertscore", "alignscore", "bleu", "sari")}


def write_results(
    experiment: Experiment, key: Mapping[str, KeyCase], metrics: TextMetrics, out: Location
) -> str:
    """Returns the Markdown."""
    settings = experiment.settings
    table: list[Row] = []
    for name, cases in experiment.answered().items():
        rows = [submission_row(case, "2025", settings.seed) for case in cases]
        table.append(
            {"configuration": name, "unanswered": sum(not case.answer for case in cases)}
            | score_rows(rows, cases, key, metrics)
            | dict(zip(_PUBLISHED_NAMES, PUBLISHED[name], strict=True))
        )
    everything = {k.removeprefix("baseline_"): v for k, v in table[0].items() if "baseline_" in k}
    floor = everything["strict_micro_f1"]
    table.append(
        {"configuration": "Cite everything", "overall_factuality_score": floor}
        | everything
        | {"published_factuality": 48.8}
    )
    points = list(sweeps(experiment.voted(), settings))
    markdown = _markdown(table, experiment, metrics.missing())
    (out / "table1.md").write(markdown.encode())
    (out / "table1.csv").write(_csv(table))
    (out / "sweeps.csv").write(_csv(points))
    (out / "sweeps.png").write(_plot(points, floor))
    return markdown


def _markdown(table: Sequence[Row], experiment: Experiment, missing: Mapping[str, str]) -> str:
    settings, voted = experiment.settings, experiment.voted()
    rows = [
        row | {"interval": "{strict_micro_f1_low:.1f}–{strict_micro_f1_high:.1f}".format_map(row)}
        if "strict_micro_f1_low" in row
        else row
        for row in table
    ]
    notes = [
        f"{len(voted)} cases, of which {sum(bool(item.case.failure) for item in voted)} failed. "
        f"Classifier: {settings.classifier.model}, {settings.vote.samples} votes "
        f"({settings.vote.method}), examples drawn leave-one-out. Writer: {settings.writer.model}. "
        "The prompts are a reconstruction.",
        "The Published columns were not measured here. They are Table 1 of Shields-Menard et al. "
        "(2025), on the ArchEHR-QA dev set with Llama 3.1 8B and 70B. The paper's text gives its "
        "majority-vote and one-sample figures the other way round.",
    ]
    if missing:
        cures = "; ".join(f"{name}: {cure}" for name, cure in missing.items() if name in _TEXT)
        notes.append(f"Overall and relevance need all six text metrics. Missing {cures}.")
    parts = ["# Table 1", _table(rows, _HEADLINE), *notes]
    parts += ["## Citations", _table(rows, _CITATIONS), "## Text", _table(rows, _TEXT)]
    parts += ["## Sweeps", "![F1 by threshold and by number of samples](sweeps.png)"]
    return "\n\n".join(parts) + "\n"


def _table(rows: Sequence[Row], columns: Mapping[str, str]) -> str:
    def cell(value: object) -> str:
        return f"{value:.1f}" if isinstance(value, float) else str(value)

    lines = [["Configuration", *columns.values()], ["---"] * (len(columns) + 1)]
    lines += [
        [row["configuration"], *(cell(row.get(name, "–")) for name in columns)] for row in rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _plot(points: Sequence[Row], floor: float) -> bytes:
    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = (
        ("threshold", "essential_votes", "Essential votes needed", "linear"),
        ("samples", "samples", "Samples, with the thresholds in proportion", "log"),
    )
    for axes, (sweep, x, label, scale) in zip(
        figure.subplots(1, 2, sharey=True), panels, strict=True
    ):
        for mode in ("strict", "lenient"):
            line = [point for point in points if (point["sweep"], point["mode"]) == (sweep, mode)]
            xs, f1, low, high = ([p[name] for p in line] for name in (x, "f1", "f1_low", "f1_high"))
            axes.plot(xs, f1, marker="o", markersize=3, label=mode)
            axes.fill_between(xs, low, high, alpha=0.15)
        axes.axhline(floor, color="grey", linestyle="--", label="cite everything")
        axes.set(xlabel=label, xscale=scale, ylabel="Strict micro-F1, with 95% interval")
        axes.set_xticks(xs, map(str, xs))
        axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
