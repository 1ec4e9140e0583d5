"""ehrqa run, plan and demo."""

import tempfile
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ehrqa import api
from ehrqa.errors import RunError

if TYPE_CHECKING:
    from ehrqa.config import Settings

Command = Callable[..., None]

set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; repeatable."
)
_server_option = click.option(
    "--server", metavar="URL", help="An OpenAI-compatible server. Patient text is sent there."
)
_model_option = click.option("--model", metavar="NAME", help="The model's name on that server.")
_profile_option = click.option(
    "--profile",
    metavar="NAME|FILE.toml",
    help="laptop (the default), server (with --server), cluster, paper, smoke or a file.",
)


def profile_options(command: Command) -> Command:
    return _profile_option(_server_option(_model_option(set_option(command))))


def settings_of(
    profile: str | None, server: str | None, model: str | None, assignments: tuple[str, ...]
) -> "Settings":
    from ehrqa.profiles import load_settings, parse_overrides

    return load_settings(profile, parse_overrides(assignments), server, model)


def _run_options(*, needs_out: bool) -> Callable[[Command], Command]:
    options: list[Callable[[Command], Command]] = [
        click.argument("source", metavar="INPUT"),
        click.option(
            "--out",
            required=needs_out,
            metavar="RUN",
            help="The run folder: a path, s3:// or gs://.",
        ),
        click.option("--notes", metavar="PATH", help="Notes for a table of questions."),
        profile_options,
        click.option(
            "--sample", type=click.IntRange(1), metavar="N", help="Pilot on N seeded cases."
        ),
        click.option("--retry-failed", is_flag=True, help="Redo the cases that failed."),
        click.option(
            "--skip",
            multiple=True,
            metavar="RUN",
            help="Leave out the messages that this earlier run finished or skipped; repeatable.",
        ),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@click.command()
@_run_options(needs_out=True)
def run(source: str, out: str, assignments: tuple[str, ...], **options: Any) -> None:
    """Answer the questions in INPUT. Repeat the command to resume.

    INPUT is a file, folder or glob: ArchEHR-QA XML, a table of questions, or FHIR Communications.
    """
    from ehrqa.profiles import parse_overrides
    from ehrqa.runs.summary import format_summary

    summary = api.run(source, out, settings=parse_overrides(assignments), **options).summary()
    click.echo(format_summary(summary))
    # A day on which only old failures fail again has nothing new.
    if summary["failed"] == summary["cases"] > summary["failed_before"]:
        raise RunError("every case failed; the summary gives the reasons")


@click.command()
@_run_options(needs_out=False)
@click.option("--rates", metavar="JSON", help="A GPU benchmark's engines.json, for GPU hours.")
def plan(
    source: str,
    notes: str | None,
    sample: int | None,
    rates: str | None,
    out: str | None,
    skip: tuple[str, ...],
    retry_failed: bool,
    **chosen: Any,
) -> None:
    """Check input and settings, and size the run, without a model."""
    from ehrqa.pipeline.plan import describe_plan
    from ehrqa.pipeline.progress import warn
    from ehrqa.runs.folder import RunFolder
    from ehrqa.runs.history import recall

    settings = settings_of(**chosen)
    history = recall(RunFolder(out) if out and skip else None, skip, settings, warn)
    click.echo(describe_plan(source, notes, settings, sample, rates, history))


@click.command()
@click.option("--out", metavar="RUN", help="Keep the run folder here.")
@profile_options
def demo(out: str | None, assignments: tuple[str, ...], **chosen: Any) -> None:
    """Work a small invented inbox, and print the drafts."""
    from ehrqa.cli.drafts import print_draft
    from ehrqa.profiles import parse_overrides
    from ehrqa.storage import shipped

    inbox = shipped("prompts/demo/inbox")
    with tempfile.TemporaryDirectory() as scratch:
        chosen |= {"notes": inbox / "notes.csv", "settings": parse_overrides(assignments)}
        finished = api.run(inbox / "messages.csv", out or scratch, **chosen)
        rows = finished.to_arrow().to_pylist()
    for row in sorted(rows, key=lambda row: (row["route"] != "urgent", row["case_id"])):
        click.secho(f"\n{textwrap.fill(row['question'], 96)}", bold=True)
        print_draft(row)
    click.echo("\nThis inbox is invented. Numbers cite note sentences; a clinician reviews drafts.")
