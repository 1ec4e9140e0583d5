"""Runs one of the vote, select and answer phases over the shards that still need it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from ehrqa.config import ModelSettings, RunSettings
from ehrqa.errors import RunError
from ehrqa.pipeline import stages
from ehrqa.pipeline.cluster import Shape, shape_of, wait_for
from ehrqa.pipeline.folder import PHASES, Phase, RunFolder
from ehrqa.pipeline.materials import Materials
from ehrqa.pipeline.pool import Actors, Work, map_items
from ehrqa.pipeline.progress import Progress, say

_SHARDS_IN_FLIGHT = 4


@dataclass(frozen=True)
class _Step:
    shards: list[str]
    stage: Callable[[Materials], stages.Stage]
    model: ModelSettings | None = None


def run_phase(phase: Phase, folder: RunFolder, materials: Materials, retry_failed: bool) -> None:
    settings = materials.settings
    before = folder.counts(PHASES[PHASES.index(phase) - 1])
    finished = {
        shard: counts
        for shard, counts in folder.counts(phase).items()
        if not (retry_failed and counts["failed"] > before[shard]["failed"])
    }
    pending = [shard for shard in before if shard not in finished]
    if phase == "vote":
        steps = [_Step(pending, stages.vote_stage, settings.classifier)]
    elif phase == "select":
        steps = [_Step(pending, stages.select_stage)]
    else:
        steps = [
            _Step([s for s in pending if not before[s]["need_writer"]], stages.quote_stage),
            _Step(
                [s for s in pending if before[s]["need_writer"]],
                stages.write_stage,
                settings.writer,
            ),
        ]

    total = folder.manifest.cases
    _check_budget(sum(counts["failed"] for counts in before.values()), total, settings.run)
    failed = sum(counts["failed"] for counts in finished.values())
    _check_budget(failed, total, settings.run)
    shape = Shape()
    done = sum(counts["cases"] for counts in finished.values())
    with Progress(
        phase, total, done, note=lambda: "" if shape.room() else f"waiting for {shape}"
    ) as progress:
        for step in (step for step in steps if step.shards):
            shape = shape_of(step.model) if step.model else Shape()
            wait_for(shape, f"the {phase} phase", settings.run.wait_seconds, say)
            build = partial(_build, folder, phase, step.stage, materials, retry_failed)
            actors = _actors(step.model, shape) if step.model else None
            with closing(map_items(step.shards, build, settings.run, actors)) as results:
                for counts in results:
                    progress.advance(counts["cases"])
                    failed += counts["failed"]
                    _check_budget(failed, total, settings.run)


def _actors(model: ModelSettings, shape: Shape) -> Actors:
    # A server's load is bounded by one client's concurrency, unless the user asks for more.
    count = model.replicas or (1 if model.engine == "openai" else max(shape.room(), 1))
    return Actors(shape, count, 2 if model.engine == "cross-encoder" else _SHARDS_IN_FLIGHT)


def _build(
    folder: RunFolder,
    phase: Phase,
    stage: Callable[[Materials], stages.Stage],
    materials: Materials,
    retry_failed: bool,
) -> Work:
    stages.check_visible(folder)  # Again, for nodes that joined later, before their model loads.
    return stages.ShardTask(folder, phase, stage(materials), materials, retry_failed)


def _check_budget(failed: int, total: int, run: RunSettings) -> None:
    if failed > max(run.errors_allowed, run.error_budget * total):
        raise RunError(
            f"stopped early: {failed:,} of {total:,} cases failed, which is past the error budget. "
            "`ehrqa status` gives the reasons. Mend them and use --retry-failed, or raise "
            "run.error_budget"
        )
