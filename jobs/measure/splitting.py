"""Measure sentence splitting: python -m jobs.measure.splitting --help"""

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


def starts(note: str) -> dict[int, str | None]:
    """Each sentence's heading, by its start. White space is not counted, so layout moves none."""
    return {len("".join(note[: span.start].split())): span.heading for span in split_note(note)}


def changes(notes: list[str], altered: list[str]) -> dict[str, int]:
    counts = dict.fromkeys(["starts_added", "starts_lost", "headings_lost", "headings_changed"], 0)
    for before, after in zip(map(starts, notes), map(starts, altered), strict=True):
        counts["starts_added"] += len(after.keys() - before.keys())
        counts["starts_lost"] += len(before.keys() - after.keys())
        for start in before.keys() & after.keys():
            if before[start] != after[start]:
                counts["headings_changed" if after[start] else "headings_lost"] += 1
    return counts


def hard_wrap(note: str, width: int) -> str:
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in note.splitlines()
    )


@click.command()
@click.argument("notes", nargs=-1, required=True)
@click.option("--wrap", type=int, help="Also wrap the notes at this width, and compare.")
@click.option("--flatten", is_flag=True, help="Also make each line break two spaces, and compare.")
def main(notes: tuple[str, ...], wrap: int | None, flatten: bool) -> None:
    """Split NOTES (text files, folders or globs) and count the sentences that start badly."""
    files = [file for path in notes for file in Location.of(path).expand()]
    texts = [file.read_text() for file in files if file.suffix == ".txt"]
    if not any(text.strip() for text in texts):
        raise click.UsageError("there is no text in any .txt file there")
    started = time.process_time()
    spans = [(text, span) for text in texts for span in split_note(text)]
    seconds = time.process_time() - started
    results: dict[str, object] = {
        "notes": len(texts),
        "sentences": len(spans),
        "with_heading": sum(span.heading is not None for _, span in spans),
        "start_mid_sentence": sum(starts_mid_sentence(text, span.start) for text, span in spans),
        "kilobytes_per_cpu_second": round(sum(map(len, texts)) / 1000 / seconds),
    }
    if wrap:
        results["wrapped"] = changes(texts, [hard_wrap(text, wrap) for text in texts])
    if flatten:
        results["flattened"] = changes(texts, ["  ".join(text.splitlines()) for text in texts])
    click.echo(json.dumps(results))


if __name__ == "__main__":
    main()
