"""ArchEHR-QA's XML, one case at a time, and its key of labels and clinicians' answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, field_validator

from ehrqa.errors import InputError, first_fault
from ehrqa.inputs.limits import MAX_ID_CHARS, MAX_NESTING, MAX_RECORD_BYTES
from ehrqa.reasons import Reason
from ehrqa.records import Case, Label, Sentence
from ehrqa.storage import Location

_CHUNK_BYTES = 1 << 18


def read_cases(file: Location) -> Iterator[Case]:
    """Elements that a release lacks are left empty."""
    for line, element in _CaseElements(file):
        case_id = element.get("id", "").strip()
        if not 0 < len(case_id) <= MAX_ID_CHARS:
            raise InputError(
                f"{file}, line {line}: give this case an id of 1 to {MAX_ID_CHARS} characters"
            )
        case = Case(
            case_id=case_id,
            question=_text(element.find("clinician_question")),
            narrative=_text(element.find("patient_narrative"))
            or _text(element.find("patient_question")),
            sentences=_sentences(element),
        )
        seen: set[str] = set()
        for sentence in case.sentences:
            if not 0 < len(sentence.id) <= MAX_ID_CHARS:
                case.failure = Reason.UNREADABLE
            elif sentence.id in seen:
                raise InputError(
                    f"{file}, line {line}: case {case_id} has a duplicate sentence id, "
                    f"{sentence.id}; give each of its sentences its own"
                )
            seen.add(sentence.id)
        yield case


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def _sentences(case: Element) -> list[Sentence]:
    paragraphs: dict[str | None, int] = {}
    return [
        Sentence(
            id=element.get("id", "").strip(),
            text=_text(element),
            paragraph=paragraphs.setdefault(element.get("paragraph_id"), len(paragraphs)),
        )
        for element in case.iterfind("note_excerpt_sentences/sentence")
    ]


class _CaseElements:
    """Each <case> with its line. Expat is used directly, to refuse entities and bound memory."""

    def __init__(self, file: Location) -> None:
        self._file = file
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.EntityDeclHandler = self._parser.SkippedEntityHandler = self._entity
        self._builder: TreeBuilder | None = None
        self._depth = self._case_line = 0
        self._finished: list[tuple[int, Element]] = []

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        unfinished_bytes = 0
        with self._file.open() as stream:
            while True:
                chunk = stream.read(_CHUNK_BYTES)
                try:
                    self._parser.Parse(chunk, not chunk)
                except expat.ExpatError as error:
                    raise self._refusal(
                        f"malformed XML ({expat.ErrorString(error.code)}). Check the tags, write "
                        "& as &amp; and < as &lt;, and save the file as UTF-8"
                    ) from None
                except (LookupError, ValueError):
                    raise self._refusal("unsupported XML encoding; save it as UTF-8") from None
                unfinished_bytes = 0 if self._finished else unfinished_bytes + len(chunk)
                if unfinished_bytes > MAX_RECORD_BYTES:
                    raise self._refusal(f"a case is over the limit of {MAX_RECORD_BYTES >> 20} MB")
                yield from self._finished
                self._finished.clear()
                if not chunk:
                    return

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{self._file}, line {self._parser.CurrentLineNumber}: {problem}")

    def _entity(self, *_: object) -> None:
        raise self._refusal("XML entities are not accepted; remove the DOCTYPE")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._refusal(f"elements are nested past the limit of {MAX_NESTING}")
        if tag == "case":
            if self._builder:
                raise self._refusal("a case starts inside another; close the first with </case>")
            self._builder = TreeBuilder()
            self._parser.CharacterDataHandler = self._builder.data
            self._case_line = self._parser.CurrentLineNumber
        if self._builder:
            self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if self._builder:
            element = self._builder.end(tag)
            if tag == "case":
                self._finished.append((self._case_line, element))
                self._builder = self._parser.CharacterDataHandler = None


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)


class KeySentence(_Entry):
    sentence_id: str
    relevance: Label | None = None  # test releases leave it out


class KeyAnswerSentence(_Entry):
    id: str
    text: str
    citations: list[str] = []

    @field_validator("citations", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value or []


class KeyCase(_Entry):
    case_id: str
    answers: list[KeySentence] = []
    clinician_answer_without_citations: str | None = None
    clinician_answer_sentences: list[KeyAnswerSentence] = []
    sentences_digest: str | None = None  # of the sentences that were labelled

    def check_fits(self, case: Case) -> None:
        ids, labelled = {s.id for s in case.sentences}, {s.sentence_id for s in self.answers}
        # A reviewer labels every sentence, so even without a digest the count tells.
        is_raw = any(s.start is not None for s in case.sentences)
        is_whole = labelled == set(map(str, range(1, len(labelled) + 1)))
        is_renumbered = is_raw and is_whole and max(10, 0.8 * len(ids)) < len(labelled) != len(ids)
        fits = (
            self.sentences_digest == case.sentences_digest
            if self.sentences_digest
            else not is_renumbered
        )
        if not fits and not case.failure:
            raise InputError(
                f"the key does not match: case {self.case_id} was labelled with other sentences "
                "than it has here; use the run that the key was made from, or label it again"
            )

    @property
    def labels(self) -> dict[str, Label]:
        return {entry.sentence_id: entry.relevance for entry in self.answers if entry.relevance}


@dataclass(frozen=True)
class LabelledCase:
    case: Case
    labels: dict[str, Label]  # by sentence id


def read_key(path: str) -> dict[str, KeyCase]:
    try:
        entries = TypeAdapter(list[KeyCase]).validate_python(Location.of(path).read_json())
    except ValidationError as error:
        raise InputError(f"{path} is not an ArchEHR-QA key: {first_fault(error)}") from None
    key: dict[str, KeyCase] = {}
    for entry in entries:
        if entry.case_id in key:
            raise InputError(f"{path} lists case {entry.case_id} twice; keep one")
        key[entry.case_id] = entry
    if not key:
        raise InputError(f"{path} has no cases")
    return key


def label_cases(cases: Iterable[Case], key: dict[str, KeyCase]) -> list[LabelledCase]:
    """Pair a key with its cases. It may cover only some, as a reviewer's key does."""
    found = {case.case_id: case for case in cases if case.case_id in key}
    cure = "use the key that belongs to these cases"
    for case_id, entry in key.items():
        if case_id not in found:
            raise InputError(f"the key does not match: its case {case_id} is not there; {cure}")
        entry.check_fits(found[case_id])
        if entry.answers and not entry.labels:
            raise InputError(f"the key has no relevance labels for case {case_id}; use a dev key")
        unknown = entry.labels.keys() - {sentence.id for sentence in found[case_id].sentences}
        if unknown and not found[case_id].failure:
            raise InputError(
                f"the key does not match: case {case_id} has no sentence {min(unknown)}; {cure}"
            )
    return [LabelledCase(case, key[case_id].labels) for case_id, case in found.items()]
