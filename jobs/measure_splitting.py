"""Measure sentence splitting: python -m jobs.measure_splitting --help"""

import json
import re
import textwrap
import time

import click

from ehrqa.charts.splitting.sentences import split_note
from ehrqa.storage import Location


def starts_mid_sentence(note: str, start: int) -> bool:
    """It begins in lower case, or follows an unfinished line and is no heading or list item.

    There are no gold boundaries, so this errs towards counting too many.
    """
    gap = note[:start]
    before = gap.rstrip()
    if note[start].islower():
        return True
    if not before or gap[len(before) :].count("\n") > 1 or before[-1] in ".!?:":
        return False
    return not re.match(r"\d+[.)]\s|[•#*-]|[A-Z][\w /&]*:", note[start:])


def starts(note: str) -> set[int]:
    """Where sentences begin, counted without white space, so that wrapping does not move them."""
    return {len("".join(note[: span.start].split())) for span in split_note(note)}


def hard_wrap(note: str, width: int) -> str:
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in note.splitlines()
    )


@click.command()
@click.argument("notes", nargs=-1, required=True)
@click.option("--wrap", type=int, help="Also wrap the notes at this width, and compare.")
def main(notes: tuple[str, ...], wrap: int | None) -> None:
    """Split NOTES (text files, folders or globs) and count the sentences that start badly."""
    files = [file for path in notes for file in Location.of(path).expand()]
    texts = [file.read_text() for file in files if file.suffix == ".txt"]
    if not any(text.strip() for text in texts):
        raise click.UsageError("there is no text in any .txt file there")
    started = time.process_time()
    spans = [(text, span) for text in texts for span in split_note(text)]
    seconds = time.process_time() - started
    results = {
        "notes": len(texts),
        "sentences": len(spans),
        "start_mid_sentence": sum(starts_mid_sentence(text, span.start) for text, span in spans),
        "kilobytes_per_cpu_second": round(sum(map(len, texts)) / 1000 / seconds),
    }
    if wrap:
        pairs = [(starts(text), starts(hard_wrap(text, wrap))) for text in texts]
        results["starts_added_by_wrapping"] = sum(len(after - before) for before, after in pairs)
        results["starts_lost_by_wrapping"] = sum(len(before - after) for before, after in pairs)
    click.echo(json.dumps(results))


if __name__ == "__main__":
    main()
