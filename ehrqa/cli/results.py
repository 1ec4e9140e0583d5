"""ehrqa status and export."""

import json
import sys
from functools import partial

import click

from ehrqa import api
from ehrqa.cli.reviews import review_option, warn_of

FORMATS = ["jsonl", "csv", "parquet", "fhir", "archehr-2025"]
FORMATS += [f"archehr-2026-{subtask}" for subtask in "1234"]


@click.command()
@click.argument("run")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(run: str, as_json: bool) -> None:
    """Show how a live, stopped or finished run stands."""
    from ehrqa.runs.summary import format_summary

    summary = api.Run(run).summary()
    click.echo(json.dumps(summary) if as_json else format_summary(summary))


@click.command()
@click.argument("run")
@click.option("--format", "kind", type=click.Choice(FORMATS), default="jsonl", show_default=True)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="Where to write, or - for stdout. A submission named *.zip is zipped.",
)
@review_option
@click.option("--approved-only", is_flag=True, help="Only the replies that a reviewer approved.")
def export(run: str, kind: str, output: str, review_files: list[str], approved_only: bool) -> None:
    """Write every case of a finished run to one file."""
    if approved_only and not review_files:
        raise click.UsageError("--approved-only needs --review FILE")
    from ehrqa.outputs.export import export as write_export
    from ehrqa.outputs.reviews import Reviews
    from ehrqa.runs.folder import RunFolder
    from ehrqa.storage import Location

    folder = RunFolder(run)
    reviews = Reviews(review_files, folder.manifest.run_id) if review_files else None
    write = partial(write_export, folder, kind, reviews=reviews, approved_only=approved_only)
    if output == "-":
        write(sys.stdout.buffer)
    else:
        target = Location.of(output)
        if target in map(Location.of, review_files):
            raise click.UsageError("-o would overwrite the review; name another file")
        with target.create() as out:
            written = write(out, zipped=target.suffix == ".zip")
        what = (
            f"approved replies, of {folder.manifest.cases:,} cases," if approved_only else "cases"
        )
        click.echo(f"Wrote {written:,} {what} to {output}", err=True)
    if reviews:
        warn_of(reviews)
