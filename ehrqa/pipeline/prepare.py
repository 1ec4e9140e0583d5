"""The prepare phase: from the input to shards of whole cases."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from math import ceil

from ehrqa.charts.builder import CaseBuilder
from ehrqa.charts.funnel import Funnel
from ehrqa.charts.join import Join, Step
from ehrqa.charts.survey import Survey
from ehrqa.inputs import documents
from ehrqa.inputs.files import NoteFiles
from ehrqa.inputs.sources import Question
from ehrqa.pipeline.cluster import Shape, wait_for
from ehrqa.pipeline.exchange import InFiles
from ehrqa.pipeline.pool import map_items
from ehrqa.pipeline.progress import Progress, say, warn
from ehrqa.records import Case
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.shards import write_shard
from ehrqa.storage import Location

_MAX_BUCKETS = 4096
_SMALL_FILES_PER_TASK = 2000


def prepare(survey: Survey, folder: RunFolder) -> None:
    """Write the shards unless they are there, and name them in the manifest."""
    marker = folder.phase_folder("prepare") / "done.json"
    if not marker.is_file():
        funnel = _join(survey, folder) if survey.has_raw_text else _copy(survey, folder)
        skipped = survey.skipped + funnel.skipped
        done = {"shards": folder.finished_shards("prepare"), "skipped": skipped}
        marker.write(json.dumps(done).encode())
    for fingerprint in folder.manifest.shard_sizes:  # Attempts with other settings staged too.
        (folder.root / "prepare" / fingerprint / "staging").delete()
    folder.save(folder.manifest.model_copy(update=marker.read_json()))


def _commit(folder: RunFolder, prefix: str, cases: Iterable[Case]) -> Iterator[int]:
    """Write cases as shards, and yield the size of each."""
    stream, number = iter(cases), 0
    while shard := list(islice(stream, folder.manifest.shard_size)):
        file = folder.shard_file("prepare", f"{prefix}{number:06}")
        if not file.is_file():
            write_shard(file, shard)
        number += 1
        yield len(shard)


def _copy(survey: Survey, folder: RunFolder) -> Funnel:
    """Sentences are given, so the driver streams them, and workers need not see the input."""
    builder = CaseBuilder(survey.settings)
    with Progress("prepare", survey.cases) as progress:
        for size in _commit(folder, "", map(builder.build, survey.records())):
            progress.advance(size)
    return Funnel()


def _join(survey: Survey, folder: RunFolder) -> Funnel:
    settings, staging = survey.settings, folder.phase_folder("prepare") / "staging"
    groups = [NoteFiles(files, settings.input) for files in _group(survey.note_files)]
    join = Join(settings, groups, InFiles(staging))
    questions = (record for record in survey.records() if isinstance(record, Question))
    per_bucket = max(folder.manifest.shard_size, ceil(survey.cases / _MAX_BUCKETS))
    buckets = join.stage(questions, survey.people, per_bucket)
    wait_for(Shape(), "the prepare phase", settings.run.wait_seconds, say)

    def each(step: Step, parts: range) -> Funnel:
        with Progress(step.__name__, len(parts), unit="parts") as progress:
            return _as_tasks(join, step, parts, staging, progress)

    def build(join: Join, bucket: int) -> Funnel:
        sum(_commit(folder, f"{bucket:04}-", join.build(bucket, funnel := Funnel())))
        return funnel

    funnel = join.gather(each)
    if join.owners_known and funnel.unowned:
        warn(f"{funnel.unowned:,} notes name no patient, so only a note_id can reach them")
    join.groups = []  # Large, and no longer needed.
    with Progress("prepare", survey.cases) as progress:
        return funnel + _as_tasks(join, build, buckets, staging, progress)


def _as_tasks(
    join: Join, step: Step, parts: Sequence[int], staging: Location, progress: Progress
) -> Funnel:
    """Run a step for each part as a Ray task, unless an earlier attempt finished it."""

    def once(part: str) -> Funnel:
        marker = staging / "done" / f"{step.__name__}-{part}.json"
        if not marker.is_file():
            marker.write(step(join, int(part)).model_dump_json().encode())
        return Funnel.model_validate(marker.read_json())

    total = Funnel()
    with closing(map_items(list(map(str, parts)), lambda: once, join.settings.run)) as results:
        for funnel in results:
            total += funnel
            progress.advance(funnel.cases or 1)
    return total


def _group(files: list[Location]) -> list[list[Location]]:
    """A task reads one table, or many single notes."""
    endings = (".json", *documents.ENDINGS)
    small = [file for file in files if file.suffix in endings]
    tables = [[file] for file in files if file.suffix not in endings]
    size = min(_SMALL_FILES_PER_TASK, max(50, len(small) // 64))
    return tables + [small[start : start + size] for start in range(0, len(small), size)]
