"""Runs a step of the join as Ray tasks. What a killed attempt staged is kept if it is whole."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import BaseModel, ValidationError

from ehrqa.charts.exchange import Exchange
from ehrqa.charts.funnel import Funnel
from ehrqa.charts.join import Join
from ehrqa.pipeline.exchange import InFiles
from ehrqa.pipeline.pool import map_items
from ehrqa.pipeline.veil import Veiled
from ehrqa.runs.folder import RunFolder
from ehrqa.storage import Location


class Done(BaseModel):
    """What one task made."""

    funnel: Funnel
    shards: list[str] = []
    sent: dict[str, str] = {}  # checksums, by name in the staging folder


@dataclass(frozen=True)
class Staging:
    folder: RunFolder
    place: Location

    def exchange(self, files: InFiles | None = None) -> Exchange:
        files, forgotten = files or InFiles(self.place), self.folder.manifest.forgotten
        return Veiled(files, forgotten) if forgotten else files

    def run(
        self, join: Join, name: str, step: Callable[[Join, int], Done], parts: Sequence[int]
    ) -> Iterator[Done]:
        def once(part: str) -> Done:
            marker = self.place / "done" / f"{name}-{part}.json"
            if not (done := self._earlier(marker)):
                files = InFiles(self.place)
                done = step(replace(join, exchange=self.exchange(files)), int(part))
                done.sent = files.sent
                record = done.model_dump_json().encode()
                marker.write(_checksum(record).encode() + b"\n" + record)
            return done

        return map_items(list(map(str, parts)), lambda: once, join.settings.run)

    def _earlier(self, marker: Location) -> Done | None:
        checksum, _, record = _read(marker).partition(b"\n")
        with suppress(ValidationError):
            done = Done.model_validate_json(record)
            if (
                checksum == _checksum(record).encode()
                and all(self.folder.shard_file("prepare", name).is_file() for name in done.shards)
                and all(_checksum(_read(self.place / n)) == c for n, c in done.sent.items())
            ):
                return done
        return None


def _read(file: Location) -> bytes:
    if not file.is_file():
        return b""
    with file.open() as stream:
        return stream.read()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
