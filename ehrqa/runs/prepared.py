"""The prepare phase's `done.json`, which names its shards after the manifest has moved on."""

import json

from pydantic import BaseModel, ConfigDict, ValidationError

from ehrqa.hashing import digest
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.seal import Damaged, Fault
from ehrqa.storage import Location

NAME = "done.json"


class Prepared(BaseModel):
    model_config = ConfigDict(extra="forbid")

    shards: list[str]
    skipped: dict[str, int]
    checksum: str | None = None  # Format 1 has none.


def read_prepared(folder: RunFolder) -> Prepared:
    if not (file := _file(folder)).is_file():
        raise Damaged(file, Fault.MISSING)
    with file.open() as stream:
        data = stream.read()
    try:
        done = Prepared.model_validate_json(data)
    except ValidationError:
        raise Damaged(file) from None
    is_whole = done.checksum in (None, digest(done.shards, done.skipped))
    if not is_whole or folder.manifest.shards not in (None, done.shards):
        raise Damaged(file)
    return done


def write_prepared(folder: RunFolder, shards: list[str], skipped: dict[str, int]) -> None:
    done = {"shards": shards, "skipped": skipped, "checksum": digest(shards, skipped)}
    _file(folder).write(json.dumps(done).encode())


def _file(folder: RunFolder) -> Location:
    return folder.phase_folder("prepare") / NAME
