"""Takes one shard through one stage, and commits it."""

import os
from dataclasses import dataclass
from pathlib import Path
from time import time

from ehrqa.answer.writing import needs_writer
from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.runs.attempts import keep_votes
from ehrqa.runs.counts import Counts
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import Phase
from ehrqa.runs.shards import read_counts, read_shard
from ehrqa.stages.stage import Stage


def check_visible(folder: RunFolder) -> None:
    root = folder.root
    if not root.scheme and _is_barred(root.path):
        raise InputError(
            f"a worker may not write in {root}, as it runs as another user. Put both users in one "
            "group, and use a new --out with run.access=group"
        )
    if not folder.manifest_file.is_file():
        raise InputError(
            f"a worker node cannot see {folder.root}. On a cluster, --out must be on s3://, gs:// "
            "or a file system that every node mounts"
        )


def _is_barred(path: str) -> bool:
    try:
        return Path(path).exists() and not os.access(path, os.R_OK | os.W_OK | os.X_OK)
    except PermissionError:
        return True


@dataclass(repr=False)
class ShardTask:
    folder: RunFolder
    phase: Phase
    stage: Stage
    settings: Settings
    retry_failed: bool

    def __call__(self, shard: str) -> Counts:
        target = self.folder.shard_file(self.phase, shard)
        done = target.is_file()
        if done and not self.retry_failed:  # Ray lost the result, but not the work.
            return read_counts(target)
        counts = Counts(started_ms=_now())
        cases = read_shard(self.folder.shard_file(self.folder.manifest.before(self.phase), shard))
        if self.phase == "vote":
            keep_votes(self.folder, shard, cases)
        if done:
            counts, earlier = read_counts(target).of_effort(), read_shard(target)
            failed = [new for new, old in zip(cases, earlier, strict=True) if old.failure]
            redone = iter(self.stage(failed, counts))
            cases = [next(redone) if old.failure else old for old in earlier]
        else:
            cases = self.stage(cases, counts) if cases else []  # All may have been forgotten.
            counts.finished_ms = _now()  # Rates describe the first attempt.
        if self.phase == "select":
            counts.need_writer = sum(needs_writer(case, self.settings) for case in cases)
        return self.folder.commit(self.phase, shard, cases, counts)


def _now() -> int:
    return int(time() * 1000)
