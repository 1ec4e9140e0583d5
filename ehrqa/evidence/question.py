"""A clinician's short question from the patient's own words."""

import re
from collections.abc import Sequence

from ehrqa.config import Settings
from ehrqa.engines.protocol import Engine, Request
from ehrqa.engines.thinking import without_thinking
from ehrqa.hashing import seed_for
from ehrqa.prompting import render
from ehrqa.records import Case, one_line

_QUESTION_WORDS = 15  # the limit of the shared task
_LABEL = re.compile(r"^.*question\W*: |[*`]", re.I)
_QUESTION = re.compile(r"\w.*\?")


def rewrite_questions(
    cases: Sequence[Case], engine: Engine | None, settings: Settings, template: str
) -> None:
    """Without an engine or a usable reply, the whole message stays the question.

    Only `always` must give a short one, and then takes it from the patient's own words.
    """
    when, limit = settings.question.rewrite, _QUESTION_WORDS
    chosen = [
        c
        for c in cases
        if when == "always" or (when == "missing" and not c.question and not c.asks)
    ]
    messages = [one_line(case.narrative or case.question) for case in chosen]
    for case, message in zip(chosen, messages, strict=True):
        case.rewritten_question = own_question(message, limit) if when == "always" else None
    if engine is None or not chosen:
        return
    requests = [
        Request(
            render(template, word_limit=str(limit), narrative=message),
            seed=seed_for(settings.seed, case.case_id, "question"),
            temperature=0,
            max_tokens=4 * limit,
        )
        for case, message in zip(chosen, messages, strict=True)
    ]
    for case, reply in zip(chosen, engine.complete(requests), strict=True):
        case.failure = reply.failure
        lines = without_thinking(reply.text, cut=reply.cut).splitlines()
        usable = (q for line in lines for q in _questions(one_line(_LABEL.sub("", line))))
        fitting = (question for question in usable if len(question.split()) <= limit)
        case.rewritten_question = next(fitting, case.rewritten_question)


def own_question(message: str, limit: int) -> str:
    """The longest question in the message that fits, or else the start of its first."""
    questions = _questions(message) or [message]
    fitting = [question for question in questions if len(question.split()) <= limit]
    return max(fitting, key=len) if fitting else " ".join(questions[0].split()[:limit])


def _questions(text: str) -> list[str]:
    sentences = re.split(r"(?<=\?)\s+|(?<=[.!])\s+(?=[A-Z])", text)
    return [match[0] for part in sentences if "?" in part and (match := _QUESTION.search(part))]
