"""A Parquet file's size, checksum and place, kept in its own footer.

One atomic write commits both the file and its record, so no kill can part them.
"""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from ehrqa.errors import InputError
from ehrqa.hashing import digest
from ehrqa.storage import Location

_KEY = b"ehrqa.seal"
_BLANK = "0" * 64  # stands in for the checksum while that is worked out


class Fault(StrEnum):
    MISSING = "missing"
    DAMAGED = "damaged"
    MISPLACED = "misplaced"  # whole, but another shard's or another run's
    FORGOTTEN = "outdated"  # a copy from before a patient was forgotten


class Damaged(InputError):
    def __init__(self, file: Location, fault: Fault = Fault.DAMAGED) -> None:
        super().__init__(file, fault)
        self.file, self.fault = file, fault

    def __str__(self) -> str:
        return f"{self.file} is {self.fault}; repeat the command that wrote it, to redo it"


@dataclass(frozen=True)
class Seal:
    size: int
    place: str
    run_id: str
    checksum: str

    def __bytes__(self) -> bytes:
        return f"{self.size:016} {self.place} {self.run_id} {self.checksum}".encode()

    @classmethod
    def of(cls, footer: pq.FileMetaData) -> Self | None:
        """Format 1 has none."""
        if _KEY not in footer.metadata:
            return None
        size, place, run_id, checksum = footer.metadata[_KEY].decode().split(" ")
        return cls(int(size), place, run_id, checksum)

    def check_outside(self, file: Location, size: int, run_id: str) -> None:
        if size != self.size:
            raise Damaged(file)
        if self.place != _place(file) or (run_id and self.run_id not in ("", run_id)):
            raise Damaged(file, Fault.MISPLACED)

    def check_inside(self, file: Location, data: bytes) -> None:
        blank = _with(data, self.checksum.encode(), _BLANK.encode())
        if hashlib.sha256(blank).hexdigest() != self.checksum:
            raise Damaged(file)


def sealed(table: pa.Table, file: Location, run_id: str) -> bytes:
    buffer, unsized = pa.BufferOutputStream(), bytes(Seal(0, _place(file), run_id, _BLANK))
    with pq.ParquetWriter(buffer, table.schema, compression="zstd", write_statistics=False) as out:
        out.write_table(table)
        out.add_key_value_metadata({_KEY: unsized})
    data = buffer.getvalue().to_pybytes()
    data = _with(data, unsized, bytes(Seal(len(data), _place(file), run_id, _BLANK)))
    return _with(data, _BLANK.encode(), hashlib.sha256(data).hexdigest().encode())


def _place(file: Location) -> str:
    """Its fingerprint and name, so that the run folder can move."""
    return digest(file.path.split("/")[-2:])


def _with(data: bytes, old: bytes, new: bytes) -> bytes:
    """Replaces the last occurrence, which is the footer's."""
    before, _, after = data.rpartition(old)
    return before + new + after
