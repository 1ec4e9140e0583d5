"""Finds a patient in a run folder."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from ehrqa.charts.identity import patient_key
from ehrqa.inputs.sources import Question
from ehrqa.records import Case
from ehrqa.runs.contents import Contents
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.marks import Forgotten
from ehrqa.runs.seal import Damaged
from ehrqa.runs.shards import each_shard
from ehrqa.storage import Location

_MOST_BYTES_SEARCHED = 64 << 20
_QUOTED_CHARS = 40
_CASE_ID = re.compile(r'"case_id":\s*("(?:[^"\\]|\\.)*")')


@dataclass(repr=False)
class Traces:
    patient_id: str
    cases: list[Case | Question] = field(default_factory=list)  # from each phase
    current: set[str] = field(default_factory=set)  # ids of those that the run now counts
    contents: set[str] = field(default_factory=set)  # their content digests
    notes: set[str] = field(default_factory=set)
    unattributed: int = 0
    may_hold_more: bool = False  # some of the run could not be searched, or is yet to be read

    def add(self, record: Case | Question, is_current: bool) -> None:
        self.current.update([record.case_id] if is_current else [])
        if isinstance(record, Case):
            self.contents.add(record.content_digest)
            self.notes |= _notes_of(record)
        self.cases.append(record)

    def is_theirs(self, patient_id: str | None) -> bool:
        return bool(patient_id and patient_key(patient_id) == patient_key(self.patient_id))

    def may_be_in(self, file: Location, forgotten: Forgotten) -> bool:
        """Only plain text that names none of the patient's ids or messages is in the clear."""
        if file.info().size > _MOST_BYTES_SEARCHED:
            return True
        with file.open_seekable() as source:
            data = source.read()
        try:
            text = data.decode()
            # Of cases that were erased before, only hashes are left to search by.
            if any(forgotten.has_case(json.loads(one)) for one in _CASE_ID.findall(text)):
                return True
        except ValueError:
            return True
        return "\0" in text or bool(self._mention.search(f"{file.name}\n{text}"))

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        ids = {self.patient_id.removeprefix("Patient/"), *self.notes}
        ids |= {case.case_id for case in self.cases}
        texts = {text[:_QUOTED_CHARS] for c in self.cases for text in (c.question, c.narrative)}
        names = (form for one in ids for form in (one, json.dumps(one)[1:-1]))
        patterns = [rf"(?<![^\W_]){re.escape(name)}(?![^\W_])" for name in names]
        return re.compile("|".join([*patterns, *map(re.escape, filter(None, texts))]))


def find_traces(folder: RunFolder, contents: Contents, patient_id: str) -> Traces:
    traces, manifest = Traces(patient_id), folder.manifest
    current = tuple(f"{folder.phase_folder(phase).path}/" for phase in manifest.phases)
    nameless: set[str] = set()
    with_nameless: list[Location] = []

    def search(file: Location) -> None:
        shard = folder.open(file)
        owners = shard.owners()
        if ids := [case_id for case_id, owner in owners if not owner]:
            nameless.update(ids)
            with_nameless.append(file)
        if any(traces.is_theirs(owner) for _, owner in owners):
            for case in (case for case in shard.cases() if traces.is_theirs(case.patient_id)):
                traces.add(case, file.path.startswith(current))

    def search_nameless(file: Location) -> None:
        """Such a case is the patient's if it reached their note, or was theirs in another phase."""
        for case in folder.open(file).cases():
            if not case.patient_id and (case.case_id in named or _notes_of(case) & notes):
                traces.add(case, file.path.startswith(current))

    is_damaged = any(isinstance(one, Damaged) for one in each_shard(search, contents.shards))
    for file in contents.staged:
        for question in _staged_questions(file):
            if traces.is_theirs(question.patient_id):
                traces.add(question, file.path.startswith(current))
    named, notes = {case.case_id for case in traces.cases}, set(traces.notes)
    each_shard(search_nameless, with_nameless if named else [])
    traces.unattributed = len(nameless - {case.case_id for case in traces.cases})
    there = {shard for phase in manifest.phases for shard in folder.finished_shards(phase)}
    is_whole = manifest.shards is not None and there.issuperset(manifest.shards)
    traces.may_hold_more = is_damaged or bool(contents.staged) or not is_whole
    return traces


def _notes_of(case: Case) -> set[str]:
    """A note that came in the message's own row is named after the case, and so tells nothing."""
    names = {s.note_id for s in case.sentences} | {note.note_id for note in case.unread_notes}
    return {name for name in names if name and name != case.case_id}


def _staged_questions(file: Location) -> Iterator[Question]:
    """Those of a run that was killed before it had made their cases."""
    if "/staging/questions/" not in file.path:
        return
    with file.open_seekable() as source:
        data = source.read()
    with suppress(OSError, ValueError, pa.ArrowException):  # It is deleted either way.
        reader = pa.ipc.open_file(pa.BufferReader(data))
        for part in range(reader.num_record_batches):
            yield from map(Question.model_validate_json, reader.get_batch(part)[0].to_pylist())
