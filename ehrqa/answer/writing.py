"""From each case's evidence to its stored answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ehrqa.answer.checker import Checker
from ehrqa.answer.quoting import best_first, fits, length, quote_best
from ehrqa.answer.replying import apply_signals, read_reply, reply_prompt, withholds
from ehrqa.answer.signals import Signals
from ehrqa.answer.verifying import Attempt, verify
from ehrqa.config import Settings
from ehrqa.engines.protocol import Engine, Request
from ehrqa.hashing import seed_for
from ehrqa.prompting import Prompt, render
from ehrqa.records import AnswerSentence, Case, Caveat, Sentence, one_line


def is_reply(case: Case, settings: Settings) -> bool:
    """Whether the writer addresses the message's sender."""
    return settings.answer.voice == "patient" and bool(case.narrative)


def needs_writer(case: Case, settings: Settings) -> bool:
    """Quoted shorthand is no reply to a patient, so that is written however short it is."""
    if not (settings.has_writer and case.wants_draft and case.evidence):
        return False
    return is_reply(case, settings) or not fits(case, settings.answer.word_limit)


def evidence_texts(sentences: Sequence[Sentence]) -> dict[str, str]:
    """Sentences by id, as the writer and the checker see them."""
    return {s.id: f"({s.date}) {s.headed_line}" if s.date else s.headed_line for s in sentences}


@dataclass(frozen=True)
class Writer:
    settings: Settings
    templates: Mapping[str, str]
    engine: Engine | None = None
    checker: Checker | None = None

    def answer(self, cases: Sequence[Case]) -> None:
        long_cases = []
        for case in cases:
            if needs_writer(case, self.settings):
                long_cases.append(case)
            elif case.evidence:
                quote_best(case, self.settings.answer.word_limit)
        if long_cases:
            self.summarise(long_cases)
        for case in cases:
            if case.answer and self.settings.answer.append_citations:
                cited = {i for sentence in case.answer for i in sentence.citations}
                case.appended_citations = [s.id for s in case.evidence if s.id not in cited]

    def summarise(self, cases: Sequence[Case]) -> None:
        limit = self.settings.answer.word_limit
        attempts = [self.first_attempt(case) for case in cases]
        self._write(attempts)
        if self.checker:
            usable = [
                attempt for attempt in attempts if attempt.sentences and not withholds(attempt)
            ]
            verify(usable, self.checker, self._write, self.templates["revise"], limit)
        for attempt in attempts:
            if not (attempt.case.failure or withholds(attempt)):
                _store(attempt, limit)
            apply_signals(attempt)

    def first_attempt(self, case: Case) -> Attempt:
        best = {
            s.id for s in best_first(case.evidence)[: self.settings.answer.max_evidence or None]
        }
        evidence = evidence_texts([s for s in case.evidence if s.id in best])
        if is_reply(case, self.settings):
            prompt = reply_prompt(
                self.templates["reply"], case, evidence, self.settings.answer.word_limit
            )
            return Attempt(case, evidence, prompt, signals=Signals())
        prompt = render(
            self.templates["write"],
            word_limit=str(self.settings.answer.word_limit),
            question=one_line(case.asked),
            narrative=one_line(case.narrative),
            # The note's own pipes would read as citations.
            evidence="\n".join(f"{text.replace('|', '/')} |{i}|" for i, text in evidence.items()),
        )
        return Attempt(case, evidence, prompt)

    def request(self, case: Case, prompt: Prompt) -> Request:
        return Request(
            prompt,
            seed=seed_for(self.settings.seed, case.case_id, "answer"),
            temperature=self.settings.answer.temperature,
            max_tokens=self.settings.answer.max_tokens,
        )

    def _write(self, attempts: Sequence[Attempt]) -> None:
        """Fill in each attempt's sentences. A rewrite that fails leaves the first draft."""
        assert self.engine
        replies = self.engine.complete([self.request(a.case, a.prompt) for a in attempts])
        for attempt, reply in zip(attempts, replies, strict=True):
            if reply.failure and not attempt.sentences:
                attempt.case.failure = reply.failure
            draft = read_reply(reply, attempt)
            attempt.case.dropped_citations += draft.dropped_ids
            attempt.lost_cited_text |= draft.lost_cited_text
            attempt.sentences = draft.sentences or attempt.sentences


def _store(attempt: Attempt, limit: int) -> None:
    case = attempt.case
    cited = [sentence for sentence in attempt.sentences if sentence.citations]
    kept: list[AnswerSentence] = list(cited)
    while length(kept) > limit:
        kept.pop()
    if kept:
        case.answer, case.method, case.shortened = kept, "written", len(kept) < len(cited)
        if attempt.lost_cited_text:
            case.warn(Caveat.TEXT_DROPPED)
        return
    quote_best(case, limit)
    case.method = "fallback"
    if attempt.problem:
        for sentence in case.answer:
            is_quoted = sentence.check == "verbatim"  # and not the notice that nothing fits
            sentence.mark("replaced" if is_quoted else sentence.check, attempt.problem)
