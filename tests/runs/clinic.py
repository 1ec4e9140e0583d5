"""An invented inbox in which every text and id names its patient, and ways to run it."""

import csv
import json
from contextlib import contextmanager, suppress
from itertools import count
from typing import ClassVar

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tomli_w

from ehrqa.storage import Location
from tests.standin import StandIn
from tests.support import ehrqa, read_rows, sets

PATIENTS = ["zqana", "zqben", "zqcy", "zqdee"]


class Engine(StandIn):
    calls: ClassVar[list[str]] = []

    def log(self, event, **fields):
        self.calls.extend(self.role for _ in fields.get("seeds", []))


def message(patient, number, **cells):
    row = {"case_id": f"{patient}-m{number}", "patient_id": patient, "note_id": ""}
    return row | {"question": f"Why {number}, {patient}?"} | cells


def note(patient, number=1, **cells):
    long = f"KEY {patient} again{' and again' * 40}." if patient != "zqben" else ""
    text = f"KEY {patient} takes dose {number}. Nothing else. {long}"
    return {"note_id": f"{patient}-n{number}", "patient_id": patient, "text": text} | cells


def inbox(each=2):
    return [message(patient, number) for number in range(each) for patient in PATIENTS]


def write_table(path, rows, names=()):
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, list(dict.fromkeys([*names, *(k for r in rows for k in r)])))
        table.writeheader()
        table.writerows(rows)


class Clinic:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "run"
        self.source, self.notes = folder / "messages.csv", folder / "notes.csv"
        model = {"engine": "tests.runs.clinic:Engine", "engine_args": {"control": str(folder)}}
        profile = {role: model | {"model": role} for role in ("classifier", "writer")}
        profile |= {"vote": {"method": "one-pass"}, "examples": {"count": 0}}
        (folder / "profile.toml").write_text(tomli_w.dumps(profile))
        self.write(inbox(), list(map(note, PATIENTS)))

    def write(self, messages, notes=None):
        write_table(self.source, messages, ["case_id", "question"])
        if notes:
            write_table(self.notes, notes)

    def run(self, *more, out=None, code=0, command="run", **settings):
        self.out = (
            self.folder / out if isinstance(out, str) and "://" not in out else out or self.out
        )
        given = [*more, *sets({key.replace("__", "."): v for key, v in settings.items()})]
        given += ["--notes", self.notes] if self.notes else []
        profile = self.folder / "profile.toml"
        return self.call(
            command, self.source, "--out", self.out, "--profile", profile, *given, code=code
        )

    def call(self, *arguments, code=0):
        outcome = ehrqa(*arguments)
        assert outcome.code == code, outcome.stderr
        assert "zq" not in outcome.stdout + outcome.stderr
        return outcome

    def forget(self, patient, code=0):
        return self.call("forget", self.out, "--patient", patient, code=code)

    def status(self):
        return json.loads(self.call("status", self.out, "--json").stdout)

    def rows(self):
        self.call("export", self.out, "-o", self.folder / "rows.jsonl")
        return read_rows(self.folder / "rows.jsonl")

    def refusal(self):
        """Why it cannot be exported. Stdout cannot be taken back, so it must get nothing."""
        refused = self.call("export", self.out, "-o", "-", code=2)
        assert not refused.stdout
        return refused.stderr

    def ids(self):
        return sorted(row["case_id"] for row in self.rows())

    def shards(self, phase):
        return sorted(self.out.glob(f"{phase}/*/*.parquet"))


def everything_in(folder):
    """All of a folder's names and text, unpacked."""
    texts = []
    for file in Location.of(folder).children(recursive=True, hidden=True):
        with file.open_seekable() as source:
            data = source.read()
        texts += [file.name, data.decode(errors="replace")]
        with suppress(pa.ArrowException, OSError):
            texts.append(str(pq.ParquetFile(pa.BufferReader(data)).read().to_pylist()))
        with suppress(pa.ArrowException, OSError):
            texts.append(str(pa.ipc.open_file(pa.BufferReader(data)).read_all().to_pylist()))
    return "\n".join(texts)


class Killed(BaseException):
    pass


@contextmanager
def killed(when):
    """No file changes from the nth change on, or from the first whose path holds `when`.

    Yields a list, which is empty afterwards if the work ended first.
    """
    deaths, changes = [], count()

    def mortal(original):
        def change(file, *arguments):
            if deaths or (when in file.path if isinstance(when, str) else next(changes) >= when):
                deaths.append(file)
                raise Killed
            return original(file, *arguments)

        return change

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("write", "delete"):
            patch.setattr(Location, name, mortal(getattr(Location, name)))
        yield deaths
