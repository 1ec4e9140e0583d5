"""Inboxes of any size, from the held-out one: as tables, or as a FHIR bulk export."""

import base64
import csv
import json
import random
import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path
from string import ascii_lowercase as letters
from typing import Any

from jobs.measure.inboxes import DATA

HELD_OUT = DATA / "shipped/held-out"
Row = dict[str, str]
_NUMBER = re.compile(r"\b\d\d\b")
_LAST_WORD = re.compile(r"[a-z]{3,}(?=\.|$)", re.M)


def read_table(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def inbox(patients: int, notes: int = 0) -> Iterator[tuple[list[Row], list[Row]]]:
    """Each patient's messages and notes. Past the fourteenth, charts come again, disguised.

    A chart is filled up to `notes` with other patients' as older ones, disguised once used.
    """
    asked, own = (read_table(HELD_OUT / f"{name}.csv") for name in ("questions", "notes"))
    sources = sorted({row["patient_id"] for row in own})
    filler = [
        row for n in ("medicine", "surgery") for row in read_table(DATA / f"inbox/{n}/notes.csv")
    ]
    for number, source in enumerate(islice(cycle(sources), patients)):
        generator, lap = random.Random(number), number // len(sources)
        mark = f"-{lap}" if lap else ""
        whose = {"patient_id": source + mark}
        chart = [
            row
            | whose
            | {"note_id": row["note_id"] + mark}
            | ({"text": _disguised(row["text"], generator)} if lap else {})
            for row in own
            if row["patient_id"] == source
        ]
        first = date.fromisoformat(min(row["date"] for row in chart)[:10])
        older = islice(cycle(generator.sample(filler, len(filler))), max(0, notes - len(chart)))
        chart += [
            row
            | whose
            | {
                "note_id": f"{source}{mark}-older-{age}",
                "date": str(first - timedelta(age)),
                "text": _disguised(row["text"], generator) if age > len(filler) else row["text"],
            }
            for age, row in enumerate(older, 1)
        ]
        messages = [row for row in asked if row["patient_id"] == source]
        yield [row | whose | {"case_id": row["case_id"] + mark} for row in messages], chart


def with_unasked(patients: int, others: int) -> Iterator[tuple[list[Row], list[Row]]]:
    """One message from each patient, in an export that holds `others` for each of them."""
    for number, (messages, chart) in enumerate(inbox(patients * (others + 1))):
        turn, is_other = divmod(number, others + 1)
        yield [] if is_other else [messages[turn % len(messages)]], chart


def _disguised(text: str, generator: random.Random) -> str:
    """With new numbers and a misspelling in nearly every sentence, so that no cache knows it."""
    text = _LAST_WORD.sub(lambda word: word[0] + "".join(generator.choices(letters, k=2)), text)
    return _NUMBER.sub(lambda _: str(generator.randint(10, 99)), text)


def write_tables(folder: Path, patients: Iterable[tuple[list[Row], list[Row]]]) -> tuple[str, str]:
    """Gives the arguments of a run: its input, and its notes."""
    folder.mkdir(parents=True)
    files = folder / "questions.csv", folder / "notes.csv"
    with files[0].open("w", newline="") as first, files[1].open("w", newline="") as second:
        asked = csv.DictWriter(first, ["case_id", "patient_id", "asked_at", "narrative"])
        noted = csv.DictWriter(second, ["note_id", "patient_id", "date", "type", "text"])
        asked.writeheader()
        noted.writeheader()
        for messages, chart in patients:
            asked.writerows(messages)
            noted.writerows(chart)
    return str(files[0]), str(files[1])


def write_fhir(folder: Path, patients: Iterable[tuple[list[Row], list[Row]]]) -> tuple[str, str]:
    """Every note's text is in a Binary."""
    (folder / "notes").mkdir(parents=True)
    with (
        (folder / "Communication.ndjson").open("w") as communications,
        (folder / "notes/DocumentReference.ndjson").open("w") as references,
        (folder / "notes/Binary.ndjson").open("w") as binaries,
    ):
        for messages, chart in patients:
            communications.writelines(json.dumps(_message(row)) + "\n" for row in messages)
            references.writelines(json.dumps(_reference(row)) + "\n" for row in chart)
            binaries.writelines(json.dumps(_binary(row)) + "\n" for row in chart)
    return communications.name, str(folder / "notes")


def _message(row: Row) -> dict[str, Any]:
    patient = {"reference": f"Patient/{row['patient_id']}"}
    return {
        "resourceType": "Communication",
        "id": row["case_id"],
        "status": "completed",
        "subject": patient,
        "sender": patient,
        "sent": row["asked_at"],
        "payload": [{"contentString": row["narrative"]}],
    }


def _reference(row: Row) -> dict[str, Any]:
    return {
        "resourceType": "DocumentReference",
        "id": row["note_id"],
        "status": "current",
        "subject": {"reference": f"Patient/{row['patient_id']}"},
        "date": f"{row['date'][:10]}T00:00:00Z",
        "content": [
            {"attachment": {"contentType": "text/plain", "url": f"Binary/{row['note_id']}"}}
        ],
    }


def _binary(row: Row) -> dict[str, Any]:
    data = base64.b64encode(row["text"].encode()).decode()
    return {
        "resourceType": "Binary",
        "id": row["note_id"],
        "contentType": "text/plain",
        "data": data,
    }
