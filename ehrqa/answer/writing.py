"""From each case's evidence to its stored answer, with what a reviewer should know of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ehrqa.answer.checker import Checker
from ehrqa.answer.drafts import Draft, is_urgent, read_fields, read_pipes
from ehrqa.answer.prompts import Attempt, first_attempt, is_reply, questions_of
from ehrqa.answer.quoting import bring_along, fits, is_old_order, length, quote_best
from ehrqa.answer.verifying import is_fit_to_ask, is_in_wrong_language, verify
from ehrqa.clinical.sensitive import SensitiveTerms
from ehrqa.config import Settings
from ehrqa.engines.protocol import Engine, Request
from ehrqa.hashing import seed_for
from ehrqa.reasons import Reason
from ehrqa.records import UNSIGNED, AnswerSentence, Case, Caveat, Verdict


def needs_writer(case: Case, settings: Settings) -> bool:
    """Quoted shorthand is no reply to a patient, so that is written however short it is."""
    if not (settings.has_writer and case.wants_draft and case.evidence):
        return False
    must_write = settings.writer_selects or is_reply(case, settings.answer)
    return must_write or not fits(case, settings.answer.word_limit)


@dataclass(frozen=True)
class Writer:
    settings: Settings
    templates: Mapping[str, str]
    engine: Engine | None = None
    checker: Checker | None = None

    def answer(self, cases: Sequence[Case]) -> None:
        to_write = []
        for case in cases:
            if needs_writer(case, self.settings):
                to_write.append(case)
            elif case.evidence and case.wants_draft:
                quote_best(case, self.settings.answer.word_limit)
        if to_write:
            self.summarise(to_write)
        for case in cases:
            bring_along(case, self.settings.answer.word_limit)
            if case.answer and self.settings.answer.append_citations:
                case.appended_citations = [s.id for s in case.evidence if s.id not in case.cited]

    def summarise(self, cases: Sequence[Case]) -> None:
        attempts = [first_attempt(case, self.settings.answer, self.templates) for case in cases]
        self._write(attempts)
        if self.checker:
            written = [attempt for attempt in attempts if attempt.draft.sentences]
            limit = self.settings.answer.word_limit
            verify(written, self.checker, self._write, self.templates["revise"], limit)
        for attempt in attempts:
            if not attempt.case.failure:
                self._store(attempt)

    def request(self, attempt: Attempt) -> Request:
        return Request(
            attempt.prompt,
            seed=seed_for(self.settings.seed, attempt.case.case_id, "answer"),
            temperature=self.settings.answer.temperature,
            max_tokens=self.settings.answer.max_tokens,
            schema=attempt.schema,
        )

    def _write(self, attempts: Sequence[Attempt]) -> None:
        """Fill in each attempt's draft. A rewrite that fails or is empty leaves the first."""
        assert self.engine
        replies = self.engine.complete(list(map(self.request, attempts)))
        for attempt, reply in zip(attempts, replies, strict=True):
            case, is_first = attempt.case, not attempt.text
            draft = (read_fields if attempt.schema else read_pipes)(reply, attempt.evidence)
            if attempt.is_reply and is_urgent(reply):
                case.raise_alarm("the writer's judgement", case.message)
                attempt.draft = Draft()
                continue
            if reply.failure or not draft:
                case.failure = (reply.failure or Reason.UNUSABLE_REPLY) if is_first else None
                continue
            if attempt.is_reply and draft.by_proxy:
                case.warn(Caveat.PROXY)
            if draft.sentences or is_first:
                attempt.text, attempt.draft = reply.text, draft
            case.dropped_citations += draft.dropped_ids

    def _store(self, attempt: Attempt) -> None:
        case, draft, limit = attempt.case, attempt.draft, self.settings.answer.word_limit
        cited = [sentence for sentence in draft.sentences if sentence.citations]
        case.answer = list(cited)
        while length(case.answer) > limit:
            case.answer.pop()
        if _has_support(cited) and not _has_support(case.answer):
            case.answer = []
        case.shortened = len(case.answer) < len(cited)
        case.method = "written" if case.answer else None
        if attempt.schema and len(case.answer) < len(draft.sentences):
            case.warn(Caveat.TEXT_DROPPED if case.answer else Caveat.UNSUPPORTED_DRAFT)
        if self.settings.writer_selects:
            for sentence in case.evidence:
                sentence.selected = sentence.id in case.cited or sentence.id in attempt.doubted
                sentence.label = "essential" if sentence.selected else "not-relevant"
        if attempt.is_reply:
            _finish_reply(attempt)
        elif case.evidence and not case.answer:
            _fall_back(attempt, limit)


def _has_support(sentences: Sequence[AnswerSentence]) -> bool:
    return any(sentence.verdict is Verdict.SUPPORTED for sentence in sentences)


def _finish_reply(attempt: Attempt) -> None:
    case, draft = attempt.case, attempt.draft
    if not case.wants_draft:
        return
    questions = enumerate(questions_of(case), 1)
    case.unanswered = [ask for n, ask in questions if n in draft.open_questions or not case.answer]
    if case.answer and is_in_wrong_language(attempt):
        case.warn(Caveat.WRONG_LANGUAGE)
    if is_fit_to_ask(attempt):
        case.question_back = draft.question_back


def _fall_back(attempt: Attempt, limit: int) -> None:
    """A clinician can read the evidence in place of a summary."""
    case = attempt.case
    quote_best(case, limit)
    case.method = "fallback"
    case.warnings = [one for one in case.warnings if one is not Caveat.UNSUPPORTED_DRAFT]
    if attempt.problem:
        for sentence in case.answer:
            is_quoted = sentence.check == "verbatim"  # and not the notice that nothing fits
            sentence.mark("replaced" if is_quoted else sentence.check, attempt.problem)


def add_caveats(case: Case, sensitive: SensitiveTerms | None) -> None:
    cited = [sentence for sentence in case.sentences if sentence.id in case.cited]
    if case.asks and case.method != "written":  # A writer says for itself what it leaves open.
        quoted = {place for sentence in cited for place in sentence.answers}
        left_open = [ask for place, ask in enumerate(case.asks) if place not in quoted]
        case.unanswered = [] if cited and len(case.asks) == 1 else left_open
    if any((s.heading or s.line).startswith((UNSIGNED, "Preliminary")) for s in cited):
        case.warn(Caveat.NOT_FINAL)
    for part in case.answer if case.method == "written" else ():
        old = [s.date or "" for s in cited if s.id in part.citations and is_old_order(s, case)]
        if len(old) == len(part.citations) > 0 and max(old)[:4] not in part.text:
            part.date = max(old)
    if any(sentence.disputed_by for sentence in cited):
        case.warn(Caveat.NOTES_DISAGREE)
    # The cited text counts too, as a writer may say it in other words.
    texts = dict.fromkeys([*(s.text for s in case.answer), *(s.headed_line for s in cited)])
    if sensitive and any(sensitive.found_in(text, case.message) for text in texts):
        case.warn(Caveat.SENSITIVE)

    whole = "\n".join([*texts, case.question_back or ""]).strip()
    is_by_proxy = Caveat.PROXY in case.warnings
    if sensitive and whole and is_by_proxy and sensitive.would_reveal(whole, case.message):
        case.answer, case.method, case.question_back, case.appended_citations = [], None, None, []
        case.unanswered, case.shortened = case.asks, False
        case.warn(Caveat.NOT_FOR_PROXY)
