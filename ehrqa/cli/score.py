"""ehrqa score"""

import json

import click

from ehrqa.cli.reviews import review_option, warn_of

alignscore_option = click.option(
    "--alignscore",
    metavar="NAME|PATH",
    help="Add AlignScore, from a hub name (yzha/AlignScore) or a checkpoint.",
)
quickumls_option = click.option(
    "--quickumls", metavar="FOLDER", help="Add MEDCON, from your QuickUMLS index."
)
no_text_metrics_option = click.option(
    "--no-text-metrics", is_flag=True, help="Score the citations only, and load no model."
)


@click.command()
@click.argument("target", metavar="RUN|SUBMISSION")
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
@alignscore_option
@quickumls_option
@no_text_metrics_option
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

    With --review in place of --key, report what reviewers did with a run's drafts.
    """
    if bool(key) == bool(review_files):
        raise click.UsageError("give either --key or --review")
    if not key:
        _score_pilot(target, review_files, as_json)
        return
    if no_text_metrics and (alignscore or quickumls):
        raise click.UsageError("--no-text-metrics rules out --alignscore and --quickumls")
    from ehrqa.evaluation.scoring.display import render
    from ehrqa.evaluation.scoring.evaluate import evaluate
    from ehrqa.evaluation.scoring.text import TextMetrics

    metrics = TextMetrics(alignscore, quickumls, skip=no_text_metrics)
    result = evaluate(target, key, data, rules, metrics)
    click.echo(json.dumps(result.scores, indent=2) if as_json else render(result.scores, rules))
    for note in result.notes:
        click.echo(note, err=True)


def _score_pilot(run: str, review_files: list[str], as_json: bool) -> None:
    from ehrqa.evaluation.pilot import format_pilot, pilot_report
    from ehrqa.outputs.reviews import Reviews
    from ehrqa.runs.folder import RunFolder

    folder = RunFolder(run)
    reviews = Reviews(review_files, folder.manifest.run_id)
    report = pilot_report(folder.cases(), reviews)
    click.echo(json.dumps(report, indent=2) if as_json else format_pilot(report))
    warn_of(reviews)
