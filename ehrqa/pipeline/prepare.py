"""The prepare phase: from the input to shards of whole cases."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from math import ceil

from ehrqa.ingest.charts import CaseBuilder
from ehrqa.ingest.sources import Question
from ehrqa.ingest.survey import Survey
from ehrqa.pipeline.cluster import Shape, wait_for
from ehrqa.pipeline.folder import RunFolder
from ehrqa.pipeline.join import Join, commit_cases
from ehrqa.pipeline.pool import map_items
from ehrqa.pipeline.progress import Progress, say, warn
from ehrqa.storage import Location

_MAX_BUCKETS = 4096
_TEXT_FILES_PER_TASK = 2000


def prepare(survey: Survey, folder: RunFolder) -> None:
    """Write the shards unless they are there, and name them in the manifest."""
    marker = folder.phase_folder("prepare") / "done.json"
    if not marker.is_file():
        counts = _join(survey, folder) if survey.has_raw_text else _copy(survey, folder)
        skipped = survey.skipped + Counter(
            {name.removeprefix("skipped:"): n for name, n in counts.items() if ":" in name}
        )
        done = {"shards": folder.finished_shards("prepare"), "skipped": skipped}
        marker.write(json.dumps(done).encode())
    for fingerprint in folder.manifest.shard_sizes:  # Attempts with other settings staged too.
        (folder.root / "prepare" / fingerprint / "staging").delete()
    folder.save(folder.manifest.model_copy(update=marker.read_json()))


def _copy(survey: Survey, folder: RunFolder) -> Counter[str]:
    """Sentences are given, so the driver streams them, and workers need not see the input."""
    builder = CaseBuilder(survey.settings)
    with Progress("prepare", survey.cases) as progress:
        for size in commit_cases(folder, "", map(builder.build, survey.records())):
            progress.advance(size)
    return Counter()


def _join(survey: Survey, folder: RunFolder) -> Counter[str]:
    join = Join(folder, survey.settings, _group(survey.note_files))
    questions = (record for record in survey.records() if isinstance(record, Question))
    per_bucket = max(folder.manifest.shard_size, ceil(survey.cases / _MAX_BUCKETS))
    buckets = join.stage_questions(questions, per_bucket)
    wait_for(Shape(), "the prepare phase", survey.settings.run.wait_seconds, say)

    with Progress("notes", len(join.note_groups), unit="parts") as progress:
        counts = _each(join, Join.read_notes, range(len(join.note_groups)), progress)
    if counts["pointers"]:
        with Progress("binary", join.binary_buckets, unit="parts") as progress:
            counts += _each(join, Join.resolve_binaries, range(join.binary_buckets), progress)
    join.owners_known = bool(counts["owned"] or not counts["unowned"])
    if join.owners_known and counts["unowned"]:
        warn(f"{counts['unowned']:,} notes name no patient, so only a note_id can reach them")
    join.buckets, join.note_groups = {}, []  # Large, and no longer needed.
    with Progress("prepare", survey.cases) as progress:
        return counts + _each(join, Join.build_cases, buckets, progress)


def _each(
    join: Join, step: Callable[[Join, int], Counter[str]], parts: Sequence[int], progress: Progress
) -> Counter[str]:
    """Run a step for each part as a Ray task, unless an earlier attempt finished it."""

    def once(part: str) -> Counter[str]:
        marker = join.staging / "done" / f"{step.__name__}-{part}.json"
        if not marker.is_file():
            marker.write(json.dumps(step(join, int(part))).encode())
        return Counter(marker.read_json())

    total: Counter[str] = Counter()
    with closing(map_items(list(map(str, parts)), lambda: once, join.settings.run)) as results:
        for counts in results:
            total += counts
            progress.advance(counts["cases"] or 1)
    return total


def _group(files: list[Location]) -> list[list[Location]]:
    """A task reads one table, or many single notes."""
    small = [file for file in files if file.suffix in (".txt", ".json")]
    tables = [[file] for file in files if file.suffix not in (".txt", ".json")]
    size = min(_TEXT_FILES_PER_TASK, max(50, len(small) // 64))
    return tables + [small[start : start + size] for start in range(0, len(small), size)]
