"""The commands that measure against labels: evaluate, check, score, ablate and calibrate."""

import json
import tempfile
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from ehrqa.cli.results import review_option, store_at, warn_of
from ehrqa.cli.running import profile_options, set_option, settings_of
from ehrqa.errors import InputError

if TYPE_CHECKING:
    from ehrqa.evaluation.calibration import Calibration

_alignscore_option = click.option(
    "--alignscore",
    metavar="NAME|PATH",
    help="Add AlignScore, from a hub name (yzha/AlignScore) or a checkpoint.",
)
_quickumls_option = click.option(
    "--quickumls", metavar="FOLDER", help="Add MEDCON, from your QuickUMLS index."
)
_no_text_metrics_option = click.option(
    "--no-text-metrics", is_flag=True, help="Score the citations only, and load no model."
)
_RULES = {
    "everything": "cite everything",
    "thresholds": "vote thresholds",
    "probability": "cut on probability",
    "context": "context model",
    "chart": "chart ranker",
}


@click.command()
@click.argument("folder", required=False)
@profile_options
@click.option("--baseline", is_flag=True, help="Add the same model with one plain prompt.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Take N seeded messages.")
@click.option("--out", metavar="RUN", help="Keep the run, to read its drafts or to resume it.")
@click.option("--json", "as_json", is_flag=True, help="Print one flat JSON object.")
def evaluate(
    folder: str | None,
    baseline: bool,
    sample: int | None,
    out: str | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Run a profile on a labelled inbox, and say how good its drafts are.

    FOLDER holds questions.csv, notes.csv and expected.jsonl, or folders that do. The default is
    an invented inbox of 276 messages.
    """
    from ehrqa.evaluation import evaluate as evaluation
    from ehrqa.evaluation.inbox import Inbox
    from ehrqa.runs.folder import RunFolder
    from ehrqa.storage import Location, shipped

    settings = settings_of(**chosen)
    inbox = Inbox.read(Location.of(folder or shipped("jobs/data/shipped")))
    with tempfile.TemporaryDirectory() as scratch:
        run = RunFolder(out or scratch)
        figures = evaluation.evaluate(inbox, run, settings, sample, baseline=baseline)
    click.echo(json.dumps(figures) if as_json else evaluation.format_figures(figures))


@click.command()
@click.argument("path", metavar="CLAIMS.jsonl")
@profile_options
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each claim.")
def check(path: str, as_json: bool, **chosen: Any) -> None:
    """Check claims against their evidence, without Ray.

    Each line has `claim`, `evidence` (a list of texts) and perhaps `question`. Verdicts are also
    counted by `kind`, if it is given. A profile that has a writer uses it as the judge.
    """
    from ehrqa.evaluation.claims import check_claims, read_claims
    from ehrqa.records import Verdict

    settings = settings_of(**chosen)
    claims, kinds = zip(*read_claims(path), strict=True)
    counts: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)
    for number, review in enumerate(check_claims(claims, settings), 1):
        for group in filter(None, ["Claims", kinds[number - 1] and f"  {kinds[number - 1]}"]):
            counts[group][review.verdict] += 1
        if as_json:
            click.echo(json.dumps({"verdict": review.verdict, "problem": review.problem}))
        else:
            click.echo(f"{number:>5}  {review.verdict:<12} {review.problem or ''}".rstrip())
    for group, own in counts.items():
        shares = (f"{own[v]:,} {v} ({own[v] / own.total():.1%})" for v in Verdict)
        click.echo(f"{group}: {', '.join(shares)}", err=as_json)


@click.command()
@click.argument("target", metavar="RUN|STORE|SUBMISSION")
@click.option("--key", metavar="JSON", help="The ArchEHR-QA key.")
@review_option
@click.option("--data", metavar="XML", help="The cases, for a submission's text metrics.")
@click.option(
    "--rules",
    type=click.Choice(["2025", "2026-1", "2026-2", "2026-3", "2026-4"]),
    default="2025",
    show_default=True,
    help="The shared task's year and subtask.",
)
@_alignscore_option
@_quickumls_option
@_no_text_metrics_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def score(
    target: str,
    key: str | None,
    review_files: list[str],
    data: str | None,
    rules: str,
    alignscore: str | None,
    quickumls: str | None,
    no_text_metrics: bool,
    as_json: bool,
) -> None:
    """Score a run, or a submission (JSON or zip), as the shared task does.

    With a store, or --review in place of --key, report what reviewers did with a run's drafts.
    """
    if not store_at(target) and bool(key) == bool(review_files):
        raise click.UsageError("give either --key or --review")
    if not key:
        _score_pilot(target, review_files, as_json)
        return
    if no_text_metrics and (alignscore or quickumls):
        raise click.UsageError("--no-text-metrics rules out --alignscore and --quickumls")
    from ehrqa.evaluation.scoring.report import render, score_target
    from ehrqa.evaluation.scoring.text import TextMetrics

    metrics = TextMetrics(alignscore, quickumls, skip=no_text_metrics)
    result = score_target(target, key, data, rules, metrics)
    click.echo(json.dumps(result.scores, indent=2) if as_json else render(result.scores, rules))
    for note in result.notes:
        click.echo(note, err=True)


def _score_pilot(run: str, review_files: list[str], as_json: bool) -> None:
    from ehrqa.evaluation.pilot import format_pilot, pilot_report
    from ehrqa.outputs.reviews import Reviews
    from ehrqa.runs.folder import RunFolder
    from ehrqa.service.transfer import StoredReviews

    source = StoredReviews(store) if (store := store_at(run)) else RunFolder(run)
    reviews = (
        source if isinstance(source, Reviews) else Reviews(review_files, source.manifest.run_id)
    )
    report = pilot_report(source.cases(), reviews)
    click.echo(json.dumps(report, indent=2) if as_json else format_pilot(report))
    warn_of(reviews)


@click.command()
@click.argument("xml")
@click.option("--key", required=True, metavar="JSON", help="The labels of the cases in XML.")
@click.option("--out", required=True, metavar="DIR", help="For the tables, the plot and the votes.")
@click.option("--profile", default="paper", show_default=True, metavar="NAME|FILE.toml")
@set_option
@_alignscore_option
@_quickumls_option
@_no_text_metrics_option
def ablate(
    xml: str,
    key: str,
    out: str,
    profile: str,
    assignments: tuple[str, ...],
    alignscore: str | None,
    quickumls: str | None,
    no_text_metrics: bool,
) -> None:
    """Reproduce the paper's Table 1, and sweep thresholds and sample counts."""
    from ehrqa.evaluation.ablation import plan_experiment, run_models, write_results
    from ehrqa.evaluation.scoring.text import TextMetrics
    from ehrqa.inputs.archehr import read_key
    from ehrqa.profiles import load_settings, parse_overrides
    from ehrqa.storage import Location

    # One pass gives 200 votes for the price of one, from the same distribution.
    overrides = {"vote.method": "one-pass", "examples.shared": False} | parse_overrides(assignments)
    settings = load_settings(profile, overrides | {"examples.source": xml, "examples.key": key})
    folder = Location.of(out, settings.run.access)
    experiment = plan_experiment(xml, key, folder, settings)
    metrics = TextMetrics(alignscore, quickumls, skip=no_text_metrics)
    metrics.missing()  # A wrong checkpoint or index should fail before the models run.
    run_models(experiment)
    click.echo(write_results(experiment, read_key(key), metrics, folder))


@click.command()
@click.argument("run", metavar="RUN|STORE")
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

    It needs labelled cases of five different patients, and better 20 cases. It works from the
    stored scores, so no model runs.
    """
    if not ((store := store_at(run)) or key or review_files):
        raise click.UsageError("give --key or --review")
    from ehrqa.evaluation import calibration
    from ehrqa.evaluation.calibration import profile_text, read_sample
    from ehrqa.outputs.reviews import Reviews
    from ehrqa.runs.folder import RunFolder
    from ehrqa.service.transfer import StoredReviews
    from ehrqa.storage import Access, Location

    destination = Location.of(out, Access.UMASK)  # A profile holds no patient text.
    if PurePath(destination.name).suffix != ".toml" or destination.is_folder():
        raise InputError(f"-o {destination}: name a file that ends in .toml, as --profile needs")
    reviews: Reviews | None
    if store:
        reviews = stored = StoredReviews(store)
        sample = read_sample(
            stored.settings or settings_of(), lambda _: stored.cases(), None, stored
        )
    else:
        folder = RunFolder(run)
        reviews = Reviews(review_files, folder.manifest.run_id) if review_files else None
        given = folder.read_key(key) if key else None
        sample = read_sample(
            folder.settings, folder.cases, given, reviews, folder.manifest.example_cases
        )
    if reviews:
        warn_of(reviews)
    for warning in sample.warnings:
        click.echo(f"Warning: {warning}", err=True)
    result = calibration.calibrate(sample.cases, sample.settings, target_recall)
    destination.write(profile_text(sample.settings, result.select).encode())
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
