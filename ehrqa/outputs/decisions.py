"""A review file: what reviewers decided on the page. docs/decisions.md gives the format."""

from typing import Literal

from pydantic import AwareDatetime, Field, ValidationError

from ehrqa.errors import InputError
from ehrqa.hashing import digest
from ehrqa.records import Case, Label, Record, Route
from ehrqa.storage import Location

FORMAT = 1
_LONGEST_REPLY = 100_000
Outcome = Literal["approved", "rejected"]


class Decision(Record):
    """All that one reviewer has said of one case. It replaces what they said before."""

    case_id: str
    digest: str  # `seen_digest` of the case
    reviewer: str = Field(pattern=r"\S")
    at: AwareDatetime
    outcome: Outcome | None = None  # none while the reviewer has not decided, or has taken it back
    text: str | None = Field(
        None, max_length=_LONGEST_REPLY
    )  # the reviewer's words, in place of the draft
    route: Route | None = None  # as corrected
    labels: dict[str, Label] | None = None  # of every sentence, by id
    sentences_digest: str | None = None  # of the sentences that were labelled


class ReviewFile(Record):
    ehrqa_review: int
    run_id: str
    decisions: list[Decision]


def seen_digest(case: Case) -> str:
    """Of the message, its warnings, the draft and the evidence. Scores may change without it."""
    cited = {citation for part in case.answer for citation in part.citations}
    return digest(
        [case.case_id, case.patient_id, case.question, case.narrative, case.asked_at],
        [case.route is Route.URGENT, sorted(case.warnings), case.sender, case.unanswered],
        [(note.note_id, note.date) for note in case.unread_notes],
        [(part.full_text, part.citations, part.verdict) for part in case.answer],
        [
            (s.id, s.text, s.note_id, s.date, s.heading)
            for s in case.sentences
            if s.selected or s.id in cited
        ],
    )


def read_review(path: str) -> ReviewFile:
    stored = Location.of(path).read_json()
    if isinstance(stored, list):
        raise InputError(f"{path} looks like a key, not a saved review; give it to --key")
    version = stored.get("ehrqa_review") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path} was saved by a newer ehrqa; upgrade to read it")
    try:
        return ReviewFile.model_validate(stored)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "/".join(map(str, problem["loc"][:3])) or "the top"
        raise InputError(
            f"{path} is not a review that the page saved: at {place}, {problem['msg']}"
        ) from None
