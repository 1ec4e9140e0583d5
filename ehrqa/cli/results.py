"""ehrqa status and export."""

import json
import sys

import click

from ehrqa import api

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
def export(run: str, kind: str, output: str) -> None:
    """Write every case of a finished run to one file."""
    from ehrqa.outputs.export import export as write_export
    from ehrqa.runs.folder import RunFolder
    from ehrqa.storage import Location

    folder = RunFolder(run)
    if output == "-":
        write_export(folder, kind, sys.stdout.buffer)
        return
    target = Location.of(output)
    with target.create() as out:
        write_export(folder, kind, out, zipped=target.suffix == ".zip")
    click.echo(f"Wrote {folder.manifest.cases:,} cases to {output}", err=True)
