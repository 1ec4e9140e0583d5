"""What a run folder says of itself. It holds no patient text."""

from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, model_validator

from ehrqa.hashing import digest

FORMAT_VERSION = 2
Phase = Literal["prepare", "vote", "select", "answer"]
PHASES: tuple[Phase, ...] = get_args(Phase)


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

    @model_validator(mode="after")
    def _has_id(self) -> Self:
        """Format 1 stored none. The next attempt stores this one, so it never changes."""
        self.run_id = self.run_id or digest(self.input_digest, self.chain)
        return self

    @property
    def shard_size(self) -> int:
        return self.shard_sizes[self.chain["prepare"]]

    @property
    def phases(self) -> list[Phase]:
        return [phase for phase in PHASES if phase in self.chain]

    def before(self, phase: Phase) -> Phase:
        return self.phases[self.phases.index(phase) - 1]
