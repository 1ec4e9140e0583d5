"""`ehrqa calibrate`"""

import json
from dataclasses import asdict
from pathlib import PurePath
from typing import TYPE_CHECKING

import click

from ehrqa.cli.reviews import review_option, warn_of
from ehrqa.errors import InputError

if TYPE_CHECKING:
    from ehrqa.evaluation.calibration.choosing import Calibration

_RULES = {
    "everything": "cite everything",
    "thresholds": "vote thresholds",
    "probability": "cut on probability",
    "context": "context model",
    "chart": "chart ranker",
}


@click.command()
@click.argument("run")
@click.option("--key", metavar="JSON", help="Labels for some or all of the cases.")
@review_option
@click.option("-o", "--out", required=True, metavar="PROFILE.toml", help="The profile to write.")
@click.option(
    "--target-recall",
    type=float,
    metavar="SHARE",
    help="Aim to find this share of the essential sentences, such as 0.9, instead of the best F1.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def calibrate(
    run: str,
    key: str | None,
    review_files: list[str],
    out: str,
    target_recall: float | None,
    as_json: bool,
) -> None:
    """Fit evidence selection to a labelled run, and write a profile.

    It works from the scores stored in RUN, so no model runs.
    """
    if not (key or review_files):
        raise click.UsageError("give --key or --review")
    from ehrqa.evaluation.calibration import choosing
    from ehrqa.evaluation.calibration.files import profile_text, read_sample
    from ehrqa.outputs.reviews import Reviews
    from ehrqa.runs.folder import RunFolder
    from ehrqa.storage import Location

    destination = Location.of(out)
    if PurePath(destination.name).suffix != ".toml" or destination.is_folder():
        raise InputError(f"-o {destination}: name a file that ends in .toml, as --profile needs")
    folder = RunFolder(run)
    reviews = Reviews(review_files, folder.manifest.run_id) if review_files else None
    sample = read_sample(folder, key, reviews)
    if reviews:
        warn_of(reviews)
    for warning in sample.warnings:
        click.echo(f"Warning: {warning}", err=True)
    result = choosing.calibrate(sample.cases, folder.settings, target_recall)
    destination.write(profile_text(folder.settings, result.select).encode())
    if as_json:
        report = {
            "profile": str(destination),
            "chosen": result.chosen,
            "expected_f1": result.expected.f1,
            "expected_f1_interval": result.expected.f1_interval,
            "expected_precision": result.expected.precision,
            "expected_recall": result.expected.recall,
            "baseline_f1": result.baseline.f1,
            "gain_interval": result.gain_interval,
            "beats_baseline": result.beats_baseline,
            "verdict": _verdict(result),
            "target_recall": target_recall,
            "candidates": {name: asdict(scores) for name, scores in result.candidates.items()},
            "cases": result.cases,
            "groups": result.groups,
            "left_out": sample.left_out,
            "drafts": result.drafts,
        }
        click.echo(json.dumps(report, indent=2))
    else:
        click.echo(_summary(result, target_recall))
        click.echo(f"Wrote {destination} ({_RULES[result.chosen]}). Give it to --profile.")


def _summary(result: "Calibration", target_recall: float | None) -> str:
    rows = {_RULES[name]: scores for name, scores in result.candidates.items()}
    rows["choosing among them"] = expected = result.expected
    lines = [
        f"Strict micro scores, cross-validated over {result.cases} cases",
        "",
        f"{'rule':<20}{'precision':>10}{'recall':>8}{'F1':>7}  95% interval",
        *(
            f"{name:<20}{row.precision:10.1f}{row.recall:8.1f}{row.f1:7.1f}"
            f"  {_span(row.f1_interval)}"
            for name, row in rows.items()
        ),
        "",
        f"Expected F1 on new cases like these: {expected.f1:.1f} ({_span(expected.f1_interval)}).",
    ]
    if target_recall is not None:
        lines.append(f"Expected recall: {expected.recall:.1f} (target: {100 * target_recall:g}).")
    lines.append(
        "Drafts: {right} right and {wrong} wrong. Withheld: {withheld_rightly} that the notes do "
        "not answer, and {withheld_wrongly} that they do.".format(
            **{str(k): n for k, n in result.drafts.items()}
        )
    )
    return "\n".join([*lines, _verdict(result)])


def _verdict(result: "Calibration") -> str:
    gain = result.expected.f1 - result.baseline.f1
    figures = f"{gain:+.1f} points (95% interval {_span(result.gain_interval)})"
    if result.beats_baseline:
        return f"That beats citing everything: {figures}."
    return f"Nothing beats citing everything on these cases: {figures}."


def _span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1f} to {interval[1]:.1f}"
