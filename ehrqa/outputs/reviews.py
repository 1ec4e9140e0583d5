"""Merges reviewers' decisions, and applies each only to what its reviewer saw."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Literal

from ehrqa.outputs.decisions import Decision, Outcome, read_review, seen_digest
from ehrqa.records import AnswerSentence, Case, Route, one_line

State = Outcome | Literal["conflict", "stale"]
_NAMED = 20  # The rows name the rest.


@dataclass(frozen=True)
class Review:
    """What stands for one case."""

    state: State | None
    decisions: Sequence[Decision]  # those behind the state
    route: Route | None = None
    edit: str | None = None  # approved in place of the draft

    @property
    def reviewer(self) -> str:
        return "; ".join(sorted({one_line(decision.reviewer) for decision in self.decisions}))

    @property
    def at(self) -> str:
        latest = max(decision.at for decision in self.decisions)
        return latest.astimezone(UTC).isoformat(timespec="seconds")

    def applied_to(self, case: Case) -> Case:
        """An edit has no citations and no verdict, as nothing has checked it."""
        reviewed = case.model_copy(update={"route": self.route or case.route})
        if self.edit or self.state == "rejected":
            own = AnswerSentence(text=self.edit or "", citations=[], check="edited")
            reviewed.answer, reviewed.appended_citations = [own] if self.edit else [], []
            reviewed.method, reviewed.shortened = None, False  # These were the draft's.
        return reviewed


class Reviews:
    def __init__(self, paths: Iterable[str], run_id: str) -> None:
        self.other_runs: dict[str, int] = {}  # decisions, by file
        self.stale: list[str] = []  # case ids
        self.conflicts: dict[str, str] = {}  # reviewers, by case id
        self._waiting: defaultdict[str, list[Decision]] = defaultdict(list)
        for path in paths:
            file = read_review(path)
            if file.run_id != run_id:
                self.other_runs[path] = len(file.decisions)
                continue
            for decision in file.decisions:
                self._waiting[decision.case_id].append(decision)

    def standing(self, case: Case) -> tuple[list[Decision], list[Decision]]:
        """The last words on a case, once: those on it as it is, and those on it as it was."""
        last = _last_words(self._waiting.pop(case.case_id, []))
        seen = last and seen_digest(case)
        stale = [decision for decision in last if decision.digest != seen]
        self.stale += [case.case_id] if stale else []
        return [decision for decision in last if decision.digest == seen], stale

    def of(self, case: Case) -> Review | None:
        current, stale = self.standing(case)
        review = merge(case, current) or (Review("stale", stale) if stale else None)
        if review and review.state == "conflict":
            self.conflicts[case.case_id] = review.reviewer
        return review

    @property
    def absent(self) -> list[str]:
        """Once every case has been asked about."""
        return list(self._waiting)

    def problems(self) -> Iterator[str]:
        for path, count in self.other_runs.items():
            yield f"Not applied: {path} belongs to another run ({count:,} decisions)."
        conflicts = [f"{case_id} ({names})" for case_id, names in self.conflicts.items()]
        for why, cases in (
            ("the message, warnings, draft or evidence changed since it was reviewed", self.stale),
            ("the reviewers' decisions conflict", conflicts),
            ("the run no longer holds the case", self.absent),
        ):
            if cases:
                more = f" and {len(cases) - _NAMED:,} more" if len(cases) > _NAMED else ""
                yield f"Not applied, as {why}: {', '.join(cases[:_NAMED])}{more}."


def merge(case: Case, decisions: Sequence[Decision]) -> Review | None:
    said = [decision for decision in decisions if _outcome(case, decision) or decision.route]
    if not said:
        return None
    decided = [decision for decision in said if _outcome(case, decision)]
    routes = {decision.route for decision in said if decision.route}
    if routes and case.route is Route.URGENT and any(not decision.route for decision in decided):
        routes.add(Route.URGENT)  # Whoever decided and left it so has confirmed the alarm.
    outcomes = {(d.outcome, one_line(_edit(case, d) or case.answer_text)) for d in decided}
    if len(outcomes) > 1 or len(routes) > 1:
        # No disagreement silences an alarm.
        return Review("conflict", said, Route.URGENT if Route.URGENT in routes else None)
    route = next(iter(routes), None)
    if not decided:
        return Review(None, said, route)
    return Review(decided[-1].outcome, decided, route, _edit(case, decided[-1]))


def _last_words(decisions: list[Decision]) -> list[Decision]:
    decisions = sorted(decisions, key=lambda decision: decision.at)
    last = {one_line(decision.reviewer): decision.at for decision in decisions}
    return [decision for decision in decisions if decision.at == last[one_line(decision.reviewer)]]


def _outcome(case: Case, decision: Decision) -> Outcome | None:
    """A blank reply cannot be approved."""
    text = case.answer_text if decision.text is None else decision.text
    return None if decision.outcome == "approved" and not text.strip() else decision.outcome


def _edit(case: Case, decision: Decision) -> str | None:
    if decision.outcome != "approved" or decision.text is None:
        return None
    return None if decision.text.strip() == case.answer_text.strip() else decision.text.strip()
