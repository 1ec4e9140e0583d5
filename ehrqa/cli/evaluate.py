"""ehrqa evaluate"""

import json
import tempfile
from typing import Any

import click

from ehrqa.cli.running import profile_options, settings_of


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

    FOLDER holds questions.csv, notes.csv and expected.jsonl. The default is an invented inbox of
    168 messages.
    """
    from ehrqa.evaluation import evaluate as evaluation
    from ehrqa.evaluation.inbox import Inbox
    from ehrqa.runs.folder import RunFolder
    from ehrqa.storage import Location, shipped

    settings = settings_of(**chosen)
    inbox = Inbox.read(Location.of(folder or shipped("jobs/data/inbox/held-out")))
    with tempfile.TemporaryDirectory() as scratch:
        run = RunFolder(out or scratch)
        figures = evaluation.evaluate(inbox, run, settings, sample, baseline=baseline)
    click.echo(json.dumps(figures) if as_json else evaluation.format_figures(figures))
