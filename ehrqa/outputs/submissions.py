"""A case as a row of an ArchEHR-QA submission."""

import random
import re
from typing import Any

from ehrqa.errors import InputError
from ehrqa.hashing import seed_for
from ehrqa.records import Case

NO_EVIDENCE = "No citations found"
NO_ANSWER = "No answer was produced"


def submission_row(case: Case, rules: str, seed: int) -> dict[str, Any]:
    """`rules` is 2025, or 2026-1 to 2026-4."""
    if rules == "2025":
        return {"case_id": case.case_id, "answer": _cited_lines(case, seed)}
    predict = {"2026-1": _question, "2026-2": _evidence, "2026-3": _text, "2026-4": _alignment}
    return {"case_id": case.case_id, "prediction": predict[rules](case)}


def _cited_lines(case: Case, seed: int) -> str:
    if not case.answer:
        # The format demands a citation. This one is drawn at random and supports nothing.
        ids = [sentence.id for sentence in case.sentences[:10]] or ["1"]
        return _line(_text(case), [random.Random(seed_for(seed, case.case_id)).choice(ids)])
    *earlier, last = case.answer
    lines = [_line(sentence.full_text, sentence.citations) for sentence in earlier]
    return "\n".join([*lines, _line(last.full_text, last.citations + case.appended_citations)])


def _line(text: str, ids: list[str]) -> str:
    if any(re.search(r"[|,\n]", sentence_id) for sentence_id in ids):
        raise InputError("the 2025 format cannot cite a sentence id that holds | or a comma")
    # A pipe in the text would be read as a citation.
    text = text.replace("|", "/")
    return f"{text} |{','.join(ids)}|" if ids else text


def _question(case: Case) -> str:
    if case.rewritten_question is None and case.wants_draft:
        raise InputError("subtask 1 needs a run with --set question.rewrite=always")
    return case.rewritten_question or NO_ANSWER


def _evidence(case: Case) -> list[str]:
    return [] if case.failure else [sentence.id for sentence in case.evidence]


def _text(case: Case) -> str:
    return case.answer_text or (NO_ANSWER if case.failure else NO_EVIDENCE)


def _alignment(case: Case) -> list[dict[str, Any]]:
    if case.alignment is None and not case.failure:
        raise InputError(
            "subtask 4 aligns given answers: repeat the run with --set answer.align=KEY.json"
        )
    return [
        {"answer_id": sentence.answer_id, "evidence_id": sentence.citations}
        for sentence in case.alignment or []
    ]
