"""The record that flows through the phases. Each phase fills in more of a case."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from ehrqa.hashing import digest

Label = Literal["essential", "supplementary", "not-relevant"]
LABELS: tuple[Label, ...] = get_args(Label)
Status = Literal["answered", "no_evidence", "failed"]
Method = Literal["verbatim", "written", "fallback"]
Check = Literal[
    "verbatim",  # quoted from the note
    "unchecked",  # written, and the checker was off
    "supported",  # written, and what it cites supports it
    "moved",  # supported once its citation was moved
    "rewritten",  # supported after one rewrite
    "replaced",  # still unsupported, so its evidence is quoted in its place
]


class Reason(StrEnum):
    """Why a case failed."""

    NO_SENTENCES = "no_sentences"
    NO_QUESTION = "no_question"
    UNREADABLE = "unreadable_record"
    TOO_LARGE = "case_too_large"
    NO_NOTES = "no_notes"
    NOTE_NOT_FOUND = "note_not_found"
    NOTE_OWNER_UNKNOWN = "note_owner_unknown"
    NOTE_AMBIGUOUS = "note_ambiguous"
    PROMPT_TOO_LONG = "prompt_too_long"
    NO_LABEL = "no_label"
    ENGINE_ERROR = "engine_error"
    INTERNAL_ERROR = "internal_error"


CURES: dict[str, str] = {
    Reason.NO_SENTENCES: "The case has no note text.",
    Reason.NO_QUESTION: "The case has neither a question nor a narrative.",
    Reason.UNREADABLE: "A field of the record, such as a date or a sentence id, cannot be read.",
    Reason.TOO_LARGE: "The case is past a size limit; docs/inputs.md lists them.",
    Reason.NO_NOTES: "No usable note of this patient dates from before the question.",
    Reason.NOTE_NOT_FOUND: "No note has this note_id, or it is another patient's.",
    Reason.NOTE_OWNER_UNKNOWN: "The notes do not say whose they are. To match on note_id alone, "
    'set input.columns.patient_id="".',
    Reason.NOTE_AMBIGUOUS: "Different notes share one note_id.",
    Reason.PROMPT_TOO_LONG: "Raise the model's max_model_len, then use --retry-failed.",
    Reason.NO_LABEL: "The model did not reply with a label; try another model or prompt.",
    Reason.ENGINE_ERROR: "The model gave no reply; use --retry-failed.",
    Reason.INTERNAL_ERROR: "ehrqa hit an error on this case; Ray's worker log says where.",
}


class Record(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)


class Sentence(Record):
    id: str
    text: str  # as in the note, so it may hold line breaks
    paragraph: int = 0  # equal for the sentences of one paragraph of one note
    # From raw notes only. The note's text[start:end] is the sentence.
    note_id: str | None = None
    section: str | None = None
    date: str | None = None  # YYYY-MM-DD
    start: int | None = None
    end: int | None = None
    # From the vote phase. Lists are in the order of LABELS.
    votes: list[int] | None = None
    probabilities: list[float] | None = None
    label_share: float | None = None  # how much of the model's probability fell on any label
    score: float = 0.0  # the model's belief, from 0 to 1, that the sentence is essential
    # From the select phase.
    label: Label | None = None
    confidence: float = 0.0  # the selection rule's own score, which ranks the evidence
    selected: bool = False


class AnswerSentence(Record):
    text: str
    citations: list[str]
    check: Check = "unchecked"
    problem: str | None = None  # the checker's code for what was wrong with the first draft
    date: str | None = None  # of a quotation from a chart that spans several days

    @property
    def dated_text(self) -> str:
        return f"({self.date}) {self.text}" if self.date else self.text


class Alignment(Record):
    """The note sentences that support one sentence of an answer that the user gave."""

    answer_id: str
    citations: list[str]


class Case(Record):
    case_id: str
    question: str = ""
    narrative: str = ""
    patient_id: str | None = None
    sentences: list[Sentence] = Field(default_factory=list)
    failure: str | None = None  # a Reason; later phases pass a failed case through untouched
    # From the vote phase.
    rewritten_question: str | None = None
    # From the answer phase.
    method: Method | None = None
    answer: list[AnswerSentence] = Field(default_factory=list)
    appended_citations: list[str] = Field(default_factory=list)  # selected, but support nothing
    dropped_citations: int = 0  # ids that the writer made up
    shortened: bool = False  # something was left out to meet the word limit
    alignment: list[Alignment] | None = None

    @property
    def asked(self) -> str:
        """The question that the models see."""
        return self.rewritten_question or self.question or self.narrative

    @property
    def evidence(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.selected]

    @property
    def status(self) -> Status:
        if self.failure:
            return "failed"
        return "answered" if self.answer else "no_evidence"

    @property
    def answer_text(self) -> str:
        return " ".join(sentence.dated_text for sentence in self.answer)

    @property
    def content_digest(self) -> str:
        """Recognises a case that was fitted on or used as an example, whatever its id."""
        return digest(one_line(self.question), [one_line(s.text) for s in self.sentences])


def one_line(text: str) -> str:
    return " ".join(text.split())


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)
