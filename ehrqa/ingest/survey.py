"""A first pass over the input, which refuses what is wrong before any work starts."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.hashing import digest, seed_for
from ehrqa.ingest.archehr import read_cases
from ehrqa.ingest.readers import is_readable, read_notes, read_questions
from ehrqa.ingest.sources import Question, Skipped
from ehrqa.records import Case
from ehrqa.storage import Location


@dataclass
class Survey:
    settings: Settings
    files: list[Location]
    note_files: list[Location]
    cases: int = 0
    has_raw_text: bool = False  # some notes have yet to be split into sentences
    skipped: Counter[str] = field(default_factory=Counter)
    sampled: set[str] | None = None
    problems: list[str] = field(default_factory=list)  # of the first few unreadable rows

    def records(self) -> Iterator[Case | Question]:
        """The cases to run, streamed again from the files."""
        for file in self.files:
            for record in _read(file, self.settings):
                if isinstance(record, Skipped):
                    continue
                if self.sampled is None or record.case_id in self.sampled:
                    yield record

    def digest(self) -> str:
        """Of the content, so that input may be moved or copied."""
        with ThreadPoolExecutor(8) as readers:
            return digest([list(readers.map(_digest, f)) for f in (self.files, self.note_files)])


def survey_input(source: str, notes: str | None, settings: Settings, sample: int | None) -> Survey:
    found = Location.of(source).expand()
    xml = [file for file in found if file.suffix == ".xml"]
    # Among other files, a .txt is a note or a read-me. Alone, it is Excel's tab-separated table.
    files = xml or [f for f in found if is_readable(f) and (f.suffix != ".txt" or len(found) == 1)]
    if not files:
        raise InputError(
            f"{source}: give ArchEHR-QA XML, or questions as .csv, .tsv, .jsonl, .parquet or FHIR"
        )
    if xml and notes:
        raise InputError("ArchEHR-QA XML holds its own notes; leave out --notes")
    survey = Survey(settings, files, Location.of(notes).expand() if notes else [])
    survey.skipped.update("other_file" for _ in range(len(found) - len(files)))
    if notes:
        _peek_at_notes(survey, notes)

    seen: set[str] = set()
    has_sentences = False
    for file in files:
        for number, record in enumerate(_read(file, settings), 1):
            if isinstance(record, Skipped):
                survey.skipped[record.reason] += 1
                continue
            if record.case_id in seen:
                # In a broken table the id may be a line of a note, so only the place is named.
                which = record.case_id if xml else f"in record {number}"
                raise InputError(f"{file}: duplicate case id {which}; give each case its own")
            seen.add(record.case_id)
            if isinstance(record, Question) and record.problem and len(survey.problems) < 5:
                survey.problems.append(record.problem)
            has_sentences |= bool(record.sentences)
            survey.has_raw_text |= isinstance(record, Question) and bool(record.note or notes)
    if not seen:
        raise InputError(f"{source} holds no {'<case> elements' if xml else 'questions'}")
    if survey.problems and not (has_sentences or survey.has_raw_text):
        raise InputError(survey.problems[0])
    if not (has_sentences or survey.has_raw_text or settings.question.only):
        cure = (
            "use the release that has note_excerpt_sentences (for subtask 1 alone, set "
            "question.only=true)"
            if xml
            else "pass --notes, or add a note or sentences column"
        )
        raise InputError(f"{source} holds no notes: {cure}")
    if sample:
        survey.sampled = set(heapq.nsmallest(sample, seen, lambda i: seed_for(settings.seed, i)))
    survey.cases = len(survey.sampled or seen)
    return survey


def _peek_at_notes(survey: Survey, notes: str) -> None:
    """Workers read the notes. A look at the first file catches a wrong column or format now."""
    first = next(filter(is_readable, survey.note_files), None)
    if first is None:
        raise InputError(f"{notes}: give notes as .csv, .tsv, .jsonl, .parquet, .txt or FHIR")
    next(read_notes(first, survey.settings.input), None)


def _read(file: Location, settings: Settings) -> Iterator[Case | Question | Skipped]:
    return read_cases(file) if file.suffix == ".xml" else read_questions(file, settings.input)


def _digest(file: Location) -> str:
    # A text file's name is its note's id.
    content = hashlib.sha256(file.name.encode() if file.suffix == ".txt" else b"")
    with file.open() as stream:
        while chunk := stream.read(1 << 20):
            content.update(chunk)
    return content.hexdigest()
