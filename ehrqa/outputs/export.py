"""Streams a finished run to one file."""

import codecs
import csv
import json
import zipfile
from collections.abc import Iterable
from typing import IO, Any

import pyarrow.parquet as pq

from ehrqa.errors import InputError
from ehrqa.outputs.fhir import communication
from ehrqa.outputs.rows import SCHEMA, answer_row, answer_table
from ehrqa.outputs.spreadsheet import COLUMNS, cells
from ehrqa.outputs.submissions import submission_row
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.shards import read_shard


def export(folder: RunFolder, kind: str, out: IO[bytes], *, zipped: bool = False) -> None:
    if zipped and not kind.startswith("archehr-"):
        raise InputError("only a submission is written as .zip; choose another file ending")
    run_id = folder.manifest.run_id
    if kind in ("jsonl", "fhir"):
        for case in folder.cases():
            row = answer_row(case, run_id) if kind == "jsonl" else communication(case)
            out.write(_encode(row) + b"\n")
    elif kind == "csv":
        # Excel reads a file as UTF-8 only if it starts with the byte-order mark.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(out))
        writer.writerow(COLUMNS)
        writer.writerows(cells(answer_row(case, run_id)) for case in folder.cases())
    elif kind == "parquet":
        with pq.ParquetWriter(out, SCHEMA, compression="zstd") as tables:
            for file in folder.shard_files():
                tables.write_table(answer_table(read_shard(file), run_id))
    else:
        rules, seed = kind.removeprefix("archehr-"), folder.settings.seed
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
