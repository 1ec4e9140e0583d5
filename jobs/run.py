"""`ehrqa run` for `ray job submit --working-dir . -- python -m jobs.run ...`."""

from pathlib import Path
from typing import Any

import click

from ehrqa.cli import main
from ehrqa.cli.running import run


@click.command(params=run.params, help=run.help)
@click.pass_context
def submitted(context: click.Context, /, **arguments: Any) -> None:
    if not (arguments["profile"] or arguments["server"]):
        raise click.UsageError("a cluster job needs --profile, such as --profile cluster")
    if "://" not in arguments["out"] and not Path(arguments["out"]).is_absolute():
        raise click.UsageError(
            "--out must be absolute, s3:// or gs://: a relative path lands in Ray's temporary copy"
        )
    context.invoke(run, **arguments)


if __name__ == "__main__":
    main(command=submitted)
