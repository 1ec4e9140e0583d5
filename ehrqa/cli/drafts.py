"""A row on a terminal."""

import re
import textwrap
from typing import Any

import click

from ehrqa.outputs.spreadsheet import cited_lines, evidence_line, unread_line
from ehrqa.reasons import CURES

_NO_DRAFT = {
    "urgent": "a person should read this now",
    "administrative": "this seems to be administrative",
    "no_reply": "this seems to need no reply",
}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # A note must not drive the terminal.


def print_draft(row: dict[str, Any], *, with_evidence: bool = False) -> None:
    lines = cited_lines(row) or [_why_none(row)]
    if row["route"] == "urgent":
        lines.insert(0, f'URGENT: "{row["urgent_words"]}"')
    if row["appended_citations"]:
        lines.append(f"Also selected, but not quoted: [{', '.join(row['appended_citations'])}]")
    lines += [f"Left open: {ask}" for ask in row["unanswered"] if row["sentences"]]
    if row["warnings"]:
        lines.append(f"Warnings: {', '.join(row['warnings'])}")
    lines += [f"Not read: {unread_line(note)}" for note in row["unread_notes"]]
    cited = {number for sentence in row["sentences"] for number in sentence["citations"]}
    if with_evidence and cited:
        lines += ["", *(evidence_line(e) for e in row["evidence"] if e["sentence_id"] in cited)]
    for line in lines:
        text = _CONTROL.sub(" ", line)
        click.echo(textwrap.fill(text, 96, initial_indent="  ", subsequent_indent="    "))


def _why_none(row: dict[str, Any]) -> str:
    if row["reason"]:
        return f"Failed: {row['reason']}. {CURES[row['reason']]}"
    return f"No draft: {_NO_DRAFT.get(row['route'], 'the notes do not seem to answer this')}."
