"""The command line. Commands import their work when called, so that --help is instant."""

import importlib
import sys
from collections.abc import Sequence

import click

from ehrqa.errors import InputError, describe

_MODULES = {
    "demo": "running",
    "ask": "ask",
    "run": "running",
    "plan": "running",
    "doctor": "doctor",
    "status": "results",
    "export": "results",
    "report": "report",
    "check": "check",
    "score": "score",
    "calibrate": "calibrate",
    "ablate": "ablate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def commands() -> None:
    """Draft cited answers to patients' questions from their health records."""


def main(arguments: Sequence[str] | None = None, command: click.Command = commands) -> None:
    """Never shows a traceback, whose messages could quote a record."""
    try:
        command.main(arguments)
    except Exception as error:
        click.echo(f"Error: {describe(error)}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
