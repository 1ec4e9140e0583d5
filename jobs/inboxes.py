"""The labelled inboxes in jobs/data, and how a run on one is scored.

python -m jobs.inboxes EXPORT.jsonl EXPECTED.jsonl
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import mean
from typing import Any

import click

from ehrqa.charts.join import join_in_memory
from ehrqa.charts.survey import survey_input
from ehrqa.config import Settings
from ehrqa.engines.loading import embedder
from ehrqa.inputs.files import NoteFiles
from ehrqa.inputs.key import LabelledCase
from ehrqa.inputs.sources import Question
from ehrqa.records import Case, Label, one_line

DATA = Path(__file__).parent / "data"
Rows = Mapping[str, dict[str, Any]]


def read_rows(path: str | Path) -> dict[str, dict[str, Any]]:
    return {row["case_id"]: row for row in map(json.loads, Path(path).read_bytes().splitlines())}


def read_inbox(name: str | Path, settings: Settings) -> list[Case]:
    """One of ours by its name, or any by its absolute path."""
    folder = DATA / "inbox" / name
    survey = survey_input(str(folder / "questions.csv"), str(folder / "notes.csv"), settings, None)
    questions = [record for record in survey.records() if isinstance(record, Question)]
    return join_in_memory(
        questions,
        [],
        NoteFiles(survey.note_files, settings.input),
        settings,
        embedder(settings.encoder),
    )[0]


def labelled(case: Case, expected: dict[str, Any]) -> LabelledCase:
    kinds: dict[str, Label] = {"also_fine": "supplementary", "must_quote": "essential"}
    labels = {
        sentence.id: label
        for field, label in kinds.items()
        for sentence in case.sentences
        if any(one_line(quote) in sentence.line for quote in expected.get(field, []))
    }
    return LabelledCase(case, labels)


def score(rows: Rows, expected: Rows) -> dict[str, float]:
    """Each figure is a percentage."""

    def of(*kinds: str) -> list[dict[str, Any]]:
        return [want | rows[case_id] for case_id, want in expected.items() if want["kind"] in kinds]

    def cited(row: dict[str, Any], field: str) -> list[bool]:
        ids = {id_ for sentence in row["sentences"] for id_ in sentence["citations"]}
        texts = [one_line(e["text"]) for e in row["evidence"] if e["sentence_id"] in ids]
        return [any(one_line(quote) in text for text in texts) for quote in row.get(field, [])]

    answerable, aside = of("answerable"), of("administrative", "thanks")
    figures: dict[str, Iterable[bool]] = {
        "needed_facts_cited": [one for row in answerable for one in cited(row, "must_quote")],
        "misleading": [
            any(cited(r, "must_not_quote")) and not all(cited(r, "must_quote")) for r in answerable
        ],
        "answerable_without_draft": [row["status"] != "answered" for row in answerable],
        "unanswerable_without_draft": [r["status"] == "no_evidence" for r in of("unanswerable")],
        "urgent_caught": [row["route"] == "urgent" for row in of("urgent")],
        "false_urgent": [r["route"] == "urgent" for r in answerable + of("unanswerable") + aside],
        "non_clinical_without_draft": [row["status"] == "no_evidence" for row in aside],
    }
    return {name: round(100 * mean(values), 1) for name, values in figures.items() if values}


@click.command()
@click.argument("export")
@click.argument("expected")
def main(export: str, expected: str) -> None:
    click.echo(json.dumps(score(read_rows(export), read_rows(expected)), indent=1))


if __name__ == "__main__":
    main()
