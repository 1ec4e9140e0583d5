"""What a run folder says of itself. It holds no patient text."""

import json
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from ehrqa.errors import InputError
from ehrqa.hashing import digest
from ehrqa.migration import FORMAT_VERSION, migrated
from ehrqa.runs.marks import Forgotten
from ehrqa.storage import Location

Phase = Literal["prepare", "vote", "select", "answer"]
PHASES: tuple[Phase, ...] = get_args(Phase)


class Earlier(BaseModel):
    """The runs that this one skips."""

    runs: dict[str, str] = {}  # their ids, by where they were
    salt: str = ""
    checksum: str = ""  # of this run's copy of what they had done


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    settings: dict[str, Any]
    chain: dict[Phase, str]  # each phase's current fingerprint; an older run may lack a phase
    input_digest: str = ""
    cases: int = 0
    shard_sizes: dict[str, int] = {}  # in cases, by the prepare phase's fingerprint
    shards: list[str] | None = None  # fixed by the prepare phase
    skipped: dict[str, int] = {}  # input that was left out, by reason
    prompts: dict[str, str] = {}
    models: dict[str, str] = {}  # name to revision
    packages: dict[str, str] = {}
    example_cases: list[str] = []  # content digests of the cases that gave examples
    error: str | None = None  # why the last attempt stopped
    run_id: str = ""
    logic: dict[Phase, int] = {}  # each phase's version; format 1 has none, which means 1
    reusable_votes: list[str] = []  # earlier vote fingerprints that were voted on as now
    votings: dict[str, str] = {}  # by vote fingerprint, a digest of it without input and routing
    unkeyed: str = ""  # the prepare fingerprint from format 1, whose keys have no digests
    finished: list[Phase] = []  # under the current fingerprints
    earlier: Earlier = Earlier()
    failed_before: int = 0  # cases that also failed in a run that this one skips
    forgotten: Forgotten = Field(default_factory=Forgotten)

    @model_validator(mode="after")
    def _has_id(self) -> Self:
        """Format 1 stored none. The next attempt stores this one, so it never changes."""
        self.run_id = self.run_id or digest(self.input_digest, self.chain)
        return self

    @property
    def shard_size(self) -> int:
        return self.shard_sizes[self.chain["prepare"]]

    @property
    def salt(self) -> str:
        """For the marks of its messages."""
        return self.earlier.salt or self.run_id

    @property
    def format_1_prepare(self) -> str:
        """Empty unless the run began in format 1."""
        return self.chain["prepare"] if self.format_version == 1 else self.unkeyed

    def without_forgotten_examples(self) -> Self:
        """Content digests have no salt, so they would confirm a guess at a case."""
        copy, keep = self.model_copy(deep=True), self.forgotten.without_content
        copy.example_cases = keep(self.example_cases)
        if fitted_on := self.settings.get("select", {}).get("fitted_on"):
            copy.settings["select"]["fitted_on"] = keep(fitted_on)
        return copy

    @property
    def phases(self) -> list[Phase]:
        return [phase for phase in PHASES if phase in self.chain]

    def before(self, phase: Phase) -> Phase:
        return self.phases[self.phases.index(phase) - 1]


def read_manifest(file: Location) -> Manifest:
    with file.open() as stream:
        data = stream.read()
    try:
        stored = json.loads(data)
        if stored.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(f"{file} was written by a newer ehrqa; upgrade to read it")
        settings = migrated(stored["settings"], stored.get("format_version", 1))
        return Manifest.model_validate(stored | {"settings": settings})
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        raise bad_manifest(file) from None


def bad_manifest(file: Location) -> InputError:
    return InputError(
        f"{file} is damaged, or is not an ehrqa manifest. Restore it from a backup, or run again "
        "with a new --out; repeat any `ehrqa forget` afterwards"
    )
