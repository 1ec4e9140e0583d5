"""The tasks that bring questions and raw notes together, one bucket of questions at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.hashing import seed_for
from ehrqa.ingest.charts import CaseBuilder, note_keys, question_key
from ehrqa.ingest.readers import read_notes
from ehrqa.ingest.sources import Binary, Note, Question, Skipped
from ehrqa.pipeline.exchange import Scatter, gather
from ehrqa.pipeline.folder import RunFolder
from ehrqa.pipeline.shards import write_shard
from ehrqa.records import Case
from ehrqa.storage import Location

BINARY_BUCKETS_PER_TASK = 4


def commit_cases(folder: RunFolder, prefix: str, cases: Iterable[Case]) -> Iterator[int]:
    """Write cases as shards of the prepare phase, and yield the size of each."""
    stream, number = iter(cases), 0
    while shard := [
        case for _, case in zip(range(folder.manifest.shard_size), stream, strict=False)
    ]:
        file = folder.shard_file("prepare", f"{prefix}{number:06}")
        if not file.is_file():
            write_shard(file, shard)
        number += 1
        yield len(shard)


@dataclass(repr=False)
class Join:
    folder: RunFolder
    settings: Settings
    note_groups: list[list[Location]]  # the files that each reading task takes
    buckets: dict[str, int] = field(default_factory=dict)  # by question key
    owners_known: bool = True

    @property
    def staging(self) -> Location:
        return self.folder.phase_folder("prepare") / "staging"

    @property
    def binary_buckets(self) -> int:
        return BINARY_BUCKETS_PER_TASK * len(self.note_groups)

    def stage_questions(self, questions: Iterable[Question], per_bucket: int) -> list[int]:
        """Keep the input's order, except that one patient's questions go together."""
        staged, used = Scatter(self.staging / "questions", "all"), set()
        for position, question in enumerate(questions):
            bucket = position // per_bucket
            if key := question_key(question):
                bucket = self.buckets.setdefault(key, bucket)
            staged.add(bucket, question)
            used.add(bucket)
        staged.flush()
        return sorted(used)

    def read_notes(self, group: int) -> Counter[str]:
        """Stage the notes that some question needs."""
        notes, pointers, binaries = (
            Scatter(self.staging / name, f"read{group}")
            for name in ("notes", "pointers", "binaries")
        )
        counts: Counter[str] = Counter()
        for file in self.note_groups[group]:
            if not file.is_file():
                raise InputError(f"a worker node cannot see {file}; put --notes on shared storage")
            for record in read_notes(file, self.settings.input):
                if isinstance(record, Skipped):
                    counts[f"skipped:{record.reason}"] += 1
                elif isinstance(record, Binary):
                    binaries.add(seed_for(record.binary_id) % self.binary_buckets, record)
                else:
                    counts["owned" if record.patient_id else "unowned"] += 1
                    if not record.binary_id:
                        self._route(record, notes)
                    elif self._buckets_of(record):
                        pointers.add(seed_for(record.binary_id) % self.binary_buckets, record)
                        counts["pointers"] += 1
        for scatter in (notes, pointers, binaries):
            scatter.flush()
        return counts

    def resolve_binaries(self, bucket: int) -> Counter[str]:
        pointers = list(gather((self.staging / "pointers").children(), bucket, Note))
        wanted = {note.binary_id for note in pointers}
        found: dict[str | None, Binary] = {}
        for binary in gather((self.staging / "binaries").children(), bucket, Binary):
            if binary.binary_id in wanted and found.setdefault(binary.binary_id, binary) != binary:
                # Either might be another patient's.
                found[binary.binary_id] = Binary(binary_id="", skipped="binary_ambiguous")
        notes = Scatter(self.staging / "notes", f"binary{bucket}")
        counts: Counter[str] = Counter()
        for note in pointers:
            binary = found.get(note.binary_id) or Binary(binary_id="", skipped="binary_not_found")
            if binary.skipped:
                counts[f"skipped:{binary.skipped}"] += 1
            else:
                self._route(note.model_copy(update={"text": binary.text}), notes)
        notes.flush()
        return counts

    def build_cases(self, bucket: int) -> Counter[str]:
        charts: defaultdict[str | None, list[Note]] = defaultdict(list)
        for note in gather((self.staging / "notes").children(), bucket, Note):
            for key in note_keys(note):
                charts[key].append(note)
        builder = CaseBuilder(self.settings, owners_known=self.owners_known)
        questions = gather((self.staging / "questions").children(), bucket, Question)
        cases = (builder.build(question, charts[question_key(question)]) for question in questions)
        counts = Counter(cases=sum(commit_cases(self.folder, f"{bucket:04}-", cases)))
        counts.update({f"skipped:{reason}": count for reason, count in builder.skipped.items()})
        return counts

    def _buckets_of(self, note: Note) -> set[int]:
        return {self.buckets[key] for key in note_keys(note) if key in self.buckets}

    def _route(self, note: Note, notes: Scatter) -> None:
        for bucket in self._buckets_of(note):
            notes.add(bucket, note)
