"""What every stage shares: its input stays as it was, and a bad case fails alone."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from ehrqa.engines.protocol import Usage
from ehrqa.errors import InputError, RunError, describe
from ehrqa.reasons import Reason
from ehrqa.records import Case

_MOST_GROUPS = 128

Step = Callable[[list[Case], Usage], None]
"""Fills in the cases, and adds what that cost to the usage."""


@dataclass(frozen=True)
class Stage:
    step: Step
    after: "Stage | None" = None  # runs first, and what it did stays if this one fails
    takes_failed: bool = False

    def __call__(self, cases: Sequence[Case], usage: Usage | None = None) -> list[Case]:
        """Every case comes out once, in order. Most stages pass over one that has failed."""
        usage = usage or Usage()
        if self.after:
            return replace(self, after=None)(self.after(cases, usage), usage)
        copies = list(map(_copy, cases))
        try:
            self.step([case for case in copies if self.takes_failed or not case.failure], usage)
        except (InputError, RunError):
            raise
        except Exception as error:
            if len(cases) > 1:
                return [self([case], usage)[0] for case in cases]
            logging.getLogger(__name__).error("case %s: %s", cases[0].case_id, describe(error))
            return [cases[0].model_copy(update={"failure": Reason.INTERNAL_ERROR})]
        return copies


def overlapped(work: Callable[[list[Case]], None], cases: list[Case], size: int) -> None:
    """Groups of cases at once, so that the engine has some while a small model has others."""
    groups = [cases[start : start + size] for start in range(0, len(cases), size)]
    with ThreadPoolExecutor(min(len(groups), _MOST_GROUPS) or 1) as threads:
        list(threads.map(work, groups))


def _copy(case: Case) -> Case:
    """A step sets a sentence's fields, but replaces a list rather than changing it."""
    return case.model_copy(update={"sentences": [s.model_copy() for s in case.sentences]})
