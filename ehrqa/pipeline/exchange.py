"""Regroups records by bucket through files in the run folder.

Unlike a shuffle in Ray's object store, it survives a dead node or driver.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pyarrow as pa

from ehrqa.charts.exchange import R, Send
from ehrqa.records import Record
from ehrqa.storage import Location

_SCHEMA = pa.schema({"json": pa.large_string()})
_FILE_BYTES = 128 << 20


@dataclass(frozen=True)
class InFiles:
    folder: Location
    sent: dict[str, str] = field(default_factory=dict)  # checksums, by name in the folder

    @contextmanager
    def sending(self, channel: str, sender: str) -> Iterator[Send]:
        scatter = _Scatter(self.folder / channel, sender)
        yield scatter.add
        scatter.flush()
        self.sent.update({f"{channel}/{name}": one for name, one in scatter.checksums.items()})

    def receive(self, channel: str, part: int, kind: type[R]) -> Iterator[R]:
        for file in (self.folder / channel).children():
            with file.open_seekable() as source:
                reader = pa.ipc.open_file(source)
                if part < reader.num_record_batches:
                    yield from map(kind.model_validate_json, reader.get_batch(part)[0].to_pylist())


class _Scatter:
    """Writes Arrow files in which batch i holds bucket i."""

    def __init__(self, folder: Location, name: str) -> None:
        self._folder, self._name = folder, name
        self._rows: defaultdict[int, list[str]] = defaultdict(list)
        self._bytes = 0
        self.checksums: dict[str, str] = {}

    def add(self, bucket: int, record: Record) -> None:
        row = record.model_dump_json(exclude_defaults=True)
        self._rows[bucket].append(row)
        self._bytes += len(row)
        if self._bytes > _FILE_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._rows:
            return
        buffer = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_file(buffer, _SCHEMA, options=options) as writer:
            for bucket in range(max(self._rows) + 1):
                writer.write_batch(pa.record_batch([self._rows.pop(bucket, [])], _SCHEMA))
        name, data = f"{self._name}-{len(self.checksums):05}.arrow", buffer.getvalue().to_pybytes()
        (self._folder / name).write(data)
        self._bytes, self.checksums[name] = 0, hashlib.sha256(data).hexdigest()
