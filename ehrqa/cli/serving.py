"""The commands of the shared queue: serve and reviewer."""

import os
from typing import Any

import click

from ehrqa.cli.results import review_option, warn_of
from ehrqa.cli.running import profile_options, settings_of


@click.command()
@click.argument("store")
@click.argument("name")
@click.option("--revoke", is_flag=True, help="End this reviewer's token, and give no new one.")
def reviewer(store: str, name: str, revoke: bool) -> None:
    """Print a new token for NAME, which ends any earlier one.

    STORE is an SQLite file, which is made if need be, or a PostgreSQL URL.
    """
    from ehrqa.service.store import Store

    if not (name := " ".join(name.split())) or not name.isprintable():
        raise click.UsageError("give the reviewer's name")
    token = Store(store, create=not revoke).new_token(name, revoke=revoke)
    click.echo(f"Revoked the token of {name}." if revoke else f"Token for {name}: {token}")


@click.command()
@click.argument("store")
@click.option(
    "--add", "runs", multiple=True, metavar="RUN", help="Queue a finished run's rows, once."
)
@review_option
@click.option("--no-listen", is_flag=True, help="Only add. A running service sees the new rows.")
@click.option("--port", default=8700, show_default=True, type=click.IntRange(1, 65535))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="A further name of this service.")
@click.option(
    "--name-header",
    default="",
    metavar="HEADER",
    help="Where a proxy names the reviewer. It must send EHRQA_PROXY_SECRET as X-Proxy-Secret.",
)
@profile_options
def serve(
    store: str, runs: tuple[str, ...], review_files: list[str], no_listen: bool, **options: Any
) -> None:
    """Serve STORE's queue to reviewers, and draft the messages that an EHR posts."""
    import uvicorn

    from ehrqa.asking import LoadedStages
    from ehrqa.outputs.reviews import Reviews
    from ehrqa.pipeline.progress import say, warn
    from ehrqa.runs.folder import RunFolder
    from ehrqa.service.app import Gate, make_app
    from ehrqa.service.store import Store
    from ehrqa.service.transfer import add_reviews, add_run

    host, port, header = (options.pop(name) for name in ("host", "port", "name_header"))
    hosts = Gate.hosts | {name.lower() for name in (host, *options.pop("allow_host"))}
    gate = Gate(hosts, header, os.environ.get("EHRQA_PROXY_SECRET", ""))
    if header and len(gate.proxy_secret) < 16:
        raise click.UsageError("--name-header needs 16 or more characters in EHRQA_PROXY_SECRET")
    if review_files and len(runs) != 1:
        raise click.UsageError("--review needs the one run that was reviewed, as --add RUN")
    settings, queue = settings_of(**options), Store(store, create=True)
    for folder in map(RunFolder, runs):
        say(f"Added {add_run(queue, folder, warn):,} new messages from {folder.root}.")
        if review_files:
            add_reviews(queue, folder, reviews := Reviews(review_files, folder.manifest.run_id))
            warn_of(reviews)
    if not no_listen:
        app = make_app(queue, LoadedStages(settings, warn), gate)
        say(f"Open http://{host}:{port} with a token from `ehrqa reviewer STORE NAME`.")
        uvicorn.run(app, host=host, port=port, access_log=False, log_level="warning")
