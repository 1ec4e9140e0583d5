"""Streams a finished run to one file."""

import codecs
import csv
import json
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ehrqa.errors import InputError
from ehrqa.outputs.fhir import communication
from ehrqa.outputs.reviews import Review, Reviews
from ehrqa.outputs.rows import SCHEMA, answer_row
from ehrqa.outputs.spreadsheet import COLUMNS, cells
from ehrqa.outputs.submissions import submission_row
from ehrqa.records import Case
from ehrqa.runs.folder import RunFolder

_ROWS_IN_A_GROUP = 1024


def export(
    folder: RunFolder,
    kind: str,
    out: IO[bytes],
    *,
    zipped: bool = False,
    reviews: Reviews | None = None,
    approved_only: bool = False,
) -> int:
    """Gives the number of cases written."""
    if kind.startswith("archehr-"):
        if reviews:
            raise InputError("a submission holds the model's own answers; leave out --review")
        _write_submission(folder, kind.removeprefix("archehr-"), out, zipped=zipped)
        return folder.manifest.cases
    if zipped:
        raise InputError("only a submission is written as .zip; choose another file ending")
    cases, written = folder.cases(), 0

    def chosen() -> Iterator[tuple[Case, Review | None]]:
        nonlocal written
        for case in cases:
            review = reviews.of(case) if reviews else None
            if not approved_only or (review and review.state == "approved"):
                written += 1
                yield case, review

    rows = (answer_row(case, folder.manifest.run_id, review) for case, review in chosen())
    if kind == "jsonl":
        out.writelines(_encode(row) + b"\n" for row in rows)
    elif kind == "fhir":
        out.writelines(_encode(communication(*pair)) + b"\n" for pair in chosen())
    elif kind == "csv":
        # Excel reads a file as UTF-8 only if it starts with the byte-order mark.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(out))
        writer.writerow(COLUMNS)
        timezone = folder.settings.input.timezone
        writer.writerows(cells(row, timezone) for row in rows)
    else:
        with pq.ParquetWriter(out, SCHEMA, compression="zstd") as tables:
            while group := list(islice(rows, _ROWS_IN_A_GROUP)):
                tables.write_table(pa.Table.from_pylist(group, SCHEMA))
    return written


def _write_submission(folder: RunFolder, rules: str, out: IO[bytes], *, zipped: bool) -> None:
    seed = folder.settings.seed
    submission = (submission_row(case, rules, seed) for case in folder.cases())
    if zipped:
        archive = zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED)
        with archive, archive.open("submission.json", "w", force_zip64=True) as member:
            _write_array(submission, member)
    else:
        _write_array(submission, out)


def _write_array(items: Iterable[dict[str, Any]], out: IO[bytes]) -> None:
    out.write(b"[")
    for index, item in enumerate(items):
        out.write((b",\n" if index else b"\n") + _encode(item))
    out.write(b"\n]\n")


def _encode(row: dict[str, Any]) -> bytes:
    return json.dumps(row).encode()
