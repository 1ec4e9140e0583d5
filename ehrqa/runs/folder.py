"""The run folder: a manifest, and each phase's shards under that phase's fingerprint."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

from pydantic import ValidationError

from ehrqa.access import Access
from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.inputs.key import KeyCase, read_key
from ehrqa.profiles import stored_settings
from ehrqa.records import Case
from ehrqa.runs.counts import Counts
from ehrqa.runs.manifest import FORMAT_VERSION, Manifest, Phase
from ehrqa.runs.shards import read_counts, read_shard
from ehrqa.storage import Location


class RunFolder:
    def __init__(self, where: str | os.PathLike[str] | Location) -> None:
        self.root = where if isinstance(where, Location) else Location.of(where)

    @property
    def manifest_file(self) -> Location:
        return self.root / "manifest.json"

    def grant(self, access: Access) -> None:
        """For what is created in it from now on."""
        self.root = replace(self.root, access=access)

    def exists(self) -> bool:
        return not self.root.is_file() and self.manifest_file.is_file()

    @cached_property
    def manifest(self) -> Manifest:
        if not self.exists():
            raise InputError(f"{self.root} is not a run folder: give the --out of `ehrqa run`")
        stored = self.manifest_file.read_json()
        if isinstance(stored, dict) and stored.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(f"{self.root} was written by a newer ehrqa; upgrade to read it")
        try:
            return Manifest.model_validate(stored)
        except ValidationError:
            raise InputError(f"{self.manifest_file} is not an ehrqa manifest") from None

    @property
    def settings(self) -> Settings:
        return stored_settings(self.manifest.settings)

    def save(self, manifest: Manifest) -> None:
        self.manifest_file.write(manifest.model_dump_json(indent=1).encode())
        self.manifest = manifest

    def phase_folder(self, phase: Phase) -> Location:
        return self.root / phase / self.manifest.chain[phase]

    def shard_file(self, phase: Phase, shard: str) -> Location:
        return self.phase_folder(phase) / f"{shard}.parquet"

    def finished_shards(self, phase: Phase) -> list[str]:
        files = self.phase_folder(phase).children() if phase in self.manifest.chain else []
        return [file.name.removesuffix(".parquet") for file in files if file.suffix == ".parquet"]

    def counts(self, phase: Phase) -> dict[str, Counts]:
        """The counts of each finished shard."""
        shards = self.finished_shards(phase)
        with ThreadPoolExecutor(32 if self.root.scheme else 1) as readers:
            files = (self.shard_file(phase, shard) for shard in shards)
            return dict(zip(shards, readers.map(read_counts, files), strict=True))

    def shard_files(self, phase: Phase = "answer") -> list[Location]:
        """All of a phase's files. An unfinished phase is refused, so that no case goes missing."""
        shards = self.manifest.shards
        if shards is None or not set(shards) <= set(self.finished_shards(phase)):
            raise InputError(
                f"{self.root} has not finished its {phase} phase; repeat the `ehrqa run` command"
            )
        return [self.shard_file(phase, shard) for shard in shards]

    def read_key(self, path: str) -> dict[str, KeyCase]:
        """A key without digests labels the sentences as format 1 split them, if it ever did."""
        key = read_key(path)
        if self.manifest.unkeyed not in ("", self.manifest.chain["prepare"]):
            files = (self.root / "prepare" / self.manifest.unkeyed).children()
            for case in (c for f in files if f.suffix == ".parquet" for c in read_shard(f)):
                if entry := key.get(case.case_id):
                    entry.sentences_digest = entry.sentences_digest or case.sentences_digest
        return key

    def cases(self, phase: Phase = "answer") -> Iterator[Case]:
        """Stream every case, as that phase left it."""
        return (case for file in self.shard_files(phase) for case in read_shard(file))
