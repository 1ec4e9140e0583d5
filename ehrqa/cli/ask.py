"""ehrqa ask"""

import json
import sys
from typing import Any

import click

from ehrqa.cli.running import profile_options, settings_of
from ehrqa.errors import InputError, RunError


@click.command()
@click.argument("message", metavar="MESSAGE|-")
@click.option("--notes", required=True, metavar="PATH", help="A table, FHIR, or documents.")
@click.option(
    "--patient", metavar="ID", help="Whose notes to read, if PATH holds several people's."
)
@click.option("--asked-at", metavar="TIME", help="Notes that were filed later are not read.")
@profile_options
@click.option("--json", "as_json", is_flag=True, help="Print the row of the jsonl export.")
def ask(
    message: str,
    notes: str,
    patient: str | None,
    asked_at: str | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Draft a reply to one message, without Ray and without writing a file.

    Give - to read the message from stdin, which keeps it out of the shell's history.
    """
    from ehrqa.asking.case import case_of, notes_in_files, read_message
    from ehrqa.asking.desk import Desk
    from ehrqa.cli.drafts import print_draft
    from ehrqa.inputs.limits import MAX_QUESTION_CHARS

    settings = settings_of(**chosen)
    if message == "-":
        try:
            message = sys.stdin.read(MAX_QUESTION_CHARS + 1)
        except UnicodeError:
            raise InputError("the message is not UTF-8 text") from None
    if len(message) > MAX_QUESTION_CHARS:
        raise InputError(f"the message is over the limit of {MAX_QUESTION_CHARS:,} characters")
    question = read_message(message.removeprefix("\ufeff"), None, asked_at, patient, settings)
    if not question.narrative or (patient is not None and not question.patient_id):
        raise InputError("--patient is empty" if question.narrative else "the message is empty")
    case = case_of(question, notes_in_files(notes, settings), settings)
    row = Desk(settings, lambda text: click.echo(f"Warning: {text}.", err=True)).answer(case)
    if as_json:
        click.echo(json.dumps(row))
    else:
        print_draft(row, with_evidence=True)
    if row["reason"]:
        raise RunError(f"there is no draft ({row['reason']})")
