"""The ArchEHR-QA key: sentence labels and, from 2026, clinicians' answers."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, field_validator

from ehrqa.errors import InputError
from ehrqa.records import Case, Label
from ehrqa.storage import Location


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
        problem = error.errors()[0]
        place = "/".join(map(str, problem["loc"])) or "the top"
        raise InputError(f"{path} is not an ArchEHR-QA key: at {place}, {problem['msg']}") from None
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
