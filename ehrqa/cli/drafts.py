"""A row on a terminal."""

import re
import textwrap
from typing import Any

import click

from ehrqa.outputs.spreadsheet import (
    cited_evidence,
    cited_lines,
    evidence_line,
    unread_line,
    why_no_draft,
)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # A note must not drive the terminal.


def print_draft(row: dict[str, Any], *, with_evidence: bool = False) -> None:
    lines = cited_lines(row) or [why_no_draft(row)]
    if row["method"] == "verbatim":
        lines.insert(0, "From the chart, for the clinician:")
    if row["route"] == "urgent":
        lines.insert(0, f'URGENT: "{row["urgent_words"]}"')
    if row["appended_citations"]:
        lines.append(f"Also selected, but not quoted: [{', '.join(row['appended_citations'])}]")
    lines += [f"Left open: {ask}" for ask in row["unanswered"] if row["sentences"]]
    if row["question_back"]:
        lines.append(f"The model would ask: {row['question_back']}")
    if row["warnings"]:
        lines.append(f"Warnings: {', '.join(row['warnings'])}")
    lines += [f"Not read: {unread_line(note)}" for note in row["unread_notes"]]
    if with_evidence and (cited := cited_evidence(row)):
        lines += ["", *map(evidence_line, cited)]
    for line in lines:
        text = _CONTROL.sub(" ", line)
        click.echo(textwrap.fill(text, 96, initial_indent="  ", subsequent_indent="    "))
