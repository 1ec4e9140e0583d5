"""The command line. Commands import their work when called, so that --help is instant."""

import copy
import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from ehrqa.access import Access, granting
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
    "forget": "forget",
    "evaluate": "evaluate",
    "check": "check",
    "score": "score",
    "calibrate": "calibrate",
    "ablate": "ablate",
}


def _as_its_run(arguments: dict[str, Any]) -> Access:
    from ehrqa.runs.folder import RunFolder

    folder = RunFolder(arguments["run"])
    return folder.settings.run.access if folder.exists() else Access.OWNER


# Who may read the files of the commands that take no --set.
_ACCESS: dict[str, Callable[[dict[str, Any]], Access]] = {
    "export": _as_its_run,
    "report": _as_its_run,
    "calibrate": lambda _: Access.UMASK,  # A profile holds no patient text, and is for sharing.
}


def _with_access(name: str, command: click.Command) -> click.Command:
    @click.pass_context
    def callback(context: click.Context, /, **arguments: Any) -> None:
        with granting(_ACCESS[name](arguments)):
            context.invoke(command, **arguments)

    wrapped = copy.copy(command)
    wrapped.callback = callback
    return wrapped


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return _with_access(cmd_name, command) if cmd_name in _ACCESS else command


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
