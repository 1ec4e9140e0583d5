"""Erases a patient from a run folder: find their cases, record that, and then rewrite."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ehrqa.answer.writing import needs_writer
from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.migration import FORMAT_VERSION
from ehrqa.records import Case
from ehrqa.runs import lock
from ehrqa.runs.contents import Contents, list_contents
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.seal import Damaged
from ehrqa.runs.shards import each_shard, write_shard
from ehrqa.runs.traces import Traces, find_traces
from ehrqa.storage import Location


@dataclass(frozen=True)
class Erased:
    cases: int
    was_known: bool  # an earlier `forget` named this patient
    unattributed: int  # cases that name no patient
    files: Counter[str]  # by what became of them


def forget_patient(folder: RunFolder, patient_id: str, say: Callable[[str], None]) -> Erased:
    if not (patient_id := patient_id.strip()):
        raise InputError("--patient is empty")
    folder.grant(folder.settings.run.access)
    with lock.hold(folder.root, say):
        folder.reload()
        contents = list_contents(folder)
        traces = find_traces(folder, contents, patient_id)
        forgotten = folder.manifest.forgotten
        was_known = forgotten.has_patient(patient_id)
        if not (traces.cases or was_known or traces.may_hold_more or forgotten.pending):
            nameless = f" {traces.unattributed:,} of its cases name no patient."
            raise InputError(
                f"{folder.root} holds no case of that patient, so nothing was erased. Give the id "
                f"as an export's patient_id has it.{nameless * bool(traces.unattributed)}"
            )
        # These go first: a run can finish the rest, but is not told the id to search them for.
        strays = [file for file in contents.strays if traces.may_be_in(file, forgotten)]
        for file in strays:
            file.delete()
        _record(folder, patient_id, traces)
        files = erase(folder, contents) + Counter(strays=len(strays))
    return Erased(
        len({case.case_id for case in traces.cases}), was_known, traces.unattributed, files
    )


def _record(folder: RunFolder, patient_id: str, traces: Traces) -> None:
    """One write, after which readers wait, and a run or another `forget` can finish the job."""
    manifest = folder.manifest
    forgotten = manifest.forgotten.model_copy(deep=True)
    leaving = sum(not forgotten.has_case(case_id) for case_id in traces.current)
    leaving *= not forgotten.has_patient(patient_id)
    forgotten.add_patient(patient_id)
    for record in traces.cases:
        forgotten.add_case(record, manifest.salt)
    for content_digest in traces.contents:
        forgotten.add_content(content_digest)
    forgotten.cases, forgotten.pending = forgotten.cases + leaving, True
    folder.update(
        forgotten=forgotten,
        cases=manifest.cases - leaving,
        error=manifest.error and "the reason was erased with a patient, as it may have named one",
        finished=folder.complete_phases(),
        # The release of format 1 would bring the patient back, so it must refuse the folder.
        format_version=FORMAT_VERSION,
        unkeyed=manifest.format_1_prepare,
    )


def erase(folder: RunFolder, contents: Contents | None = None) -> Counter[str]:
    """Removes whatever the manifest says is forgotten. It needs the lock."""
    contents, settings = contents or list_contents(folder), folder.settings
    files = Counter(staged=len(contents.staged))
    for file in contents.staged:
        file.delete()
    folder.clear_staging()
    rewritten = each_shard(lambda file: _rewrite(folder, file, settings), contents.shards)
    for result in rewritten:
        if isinstance(result, Damaged):  # It cannot be searched, and a run can redo it.
            result.file.delete()
        files["damaged" if isinstance(result, Damaged) else "rewritten"] += bool(result)
    manifest = folder.manifest.without_forgotten_examples()
    manifest.forgotten.pending = False
    if (prepared := folder.counts("prepare")) and list(prepared) == manifest.shards:
        left = sum(counts.cases for counts in prepared.values())
        manifest.forgotten.cases += manifest.cases - left
        manifest.cases = left
    folder.save(manifest)
    return +files


def _rewrite(folder: RunFolder, file: Location, settings: Settings) -> bool:
    shard, forgotten = folder.open(file), folder.manifest.forgotten
    if not any(forgotten.has_case(*owner) for owner in shard.owners()):
        return False
    cases = shard.cases()
    kept = [case for case in cases if not forgotten.has_case(case.case_id, case.patient_id)]
    counts = shard.counts.of_effort()
    counts.need_writer = _need_writer(shard.counts.need_writer, cases, kept, settings)
    # An empty shard stays, so that none looks lost.
    write_shard(file, kept, counts, folder.manifest.run_id)
    return True


def _need_writer(counted: int, cases: list[Case], kept: list[Case], settings: Settings) -> int:
    if counted == sum(needs_writer(case, settings) for case in cases):
        return sum(needs_writer(case, settings) for case in kept)
    # Other settings counted these. Too many only loads the writer; too few would lose a draft.
    return min(counted, sum(bool(case.wants_draft and case.evidence) for case in kept))
