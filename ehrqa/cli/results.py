"""The commands that work on a run folder: status, export, report and forget."""

import json
import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from ehrqa import api

if TYPE_CHECKING:
    from ehrqa.outputs.reviews import Reviews

FORMATS = ["jsonl", "csv", "parquet", "fhir", "archehr-2025"]
_FILES = {
    "rewritten": "shards rewritten",
    "staged": "staged or half-written files deleted",
    "strays": "other files deleted, which named the patient or could not be searched",
    "damaged": "damaged shards deleted; repeat the `ehrqa run` command to redo them",
}
_OUT_OF_REACH = """\
Not reached, and yours to erase:
  exports, review pages and review files outside this folder, and browsers that opened a page
  other runs, also those that this one skipped: forget the patient in each
  the input, backups and snapshots, and a bucket's old versions"""


def review_option(command: Callable[..., None]) -> Callable[..., None]:
    """More files may follow the first, as they do from a shell's `reviews/*.json`."""

    @click.option(
        "--review",
        "review_files",
        multiple=True,
        metavar="FILE...",
        help="Decisions saved from the review page.",
    )
    @click.argument("more", nargs=-1, metavar="")
    @wraps(command)
    def with_reviews(review_files: tuple[str, ...], more: tuple[str, ...], **others: Any) -> None:
        if more and not review_files:
            raise click.UsageError(f"Got unexpected extra argument ({more[0]})")
        command(review_files=[*review_files, *more], **others)

    return with_reviews


def warn_of(reviews: "Reviews") -> None:
    for problem in reviews.problems():
        # Ids and names come from a file, which must not drive the terminal.
        click.echo("".join(c if c.isprintable() else " " for c in problem), err=True)


FORMATS += [f"archehr-2026-{subtask}" for subtask in "1234"]


@click.command()
@click.argument("run")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(run: str, as_json: bool) -> None:
    """Show how a live, stopped or finished run stands."""
    from ehrqa.runs.status import format_summary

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
        target = Location.of(output, folder.settings.run.access)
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


@click.command()
@click.argument("run")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@click.option("--key", metavar="JSON", help="Labels to compare with, for some or all cases.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most cases to show: the urgent, the oldest, then the doubtful.  [default: all]",
)
def report(run: str, output: str, key: str | None, limit: int | None) -> None:
    """Write a page on which a clinician edits, approves or rejects RUN's drafts.

    The page is one file that uses no network. It holds patient text. A large run goes on in
    FILE-2.html, FILE-3.html and so on.
    """
    from ehrqa.review.page import write_report

    written = write_report(run, output, key=key, limit=limit)
    for file, shown in written.pages.items():
        click.echo(f"{file}: {shown:,} of {written.total:,} cases")
    if sum(written.pages.values()) < written.total:
        click.echo("Some cases were left out; raise --limit, or omit it to show all.", err=True)


@click.command()
@click.argument("run")
@click.option(
    "--patient",
    "patients",
    required=True,
    multiple=True,
    metavar="ID",
    help="As in an export's patient_id.",
)
def forget(run: str, patients: tuple[str, ...]) -> None:
    """Erase a patient from RUN, for good. If it is killed, repeat it.

    Any other file in RUN that may hold the patient is deleted too, so keep exports elsewhere.
    """
    from ehrqa.pipeline.progress import say
    from ehrqa.runs.folder import RunFolder
    from ehrqa.runs.forget import forget_patient

    if len(patients) > 1:  # Click would keep the last, and the others would seem erased.
        raise click.UsageError("give one --patient at a time")
    erased = forget_patient(RunFolder(run), patients[0], say)
    if erased.cases:
        click.echo(f"Erased {erased.cases:,} case{'s' * (erased.cases > 1)} of that patient.")
    elif erased.was_known:
        click.echo("That patient was already forgotten here.")
    else:
        click.echo(
            "No case of that patient was found: check the id. As the run is unfinished or damaged, "
            "it will leave that id out when it goes on."
        )
    for kind, words in _FILES.items():
        if erased.files[kind]:
            click.echo(f"  {erased.files[kind]:,} {words}")
    click.echo(_OUT_OF_REACH)
    if erased.unattributed:
        click.echo(
            f"  any that are theirs of the {erased.unattributed:,} cases that name no patient"
        )
