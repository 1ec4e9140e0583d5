"""The outcome of one check of a model or a node. None of them sees patient text."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from pydantic import ValidationError

from ehrqa.errors import InputError, RunError


class Outcome(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


class Caution(Exception):
    """Worth knowing, but no reason to stop."""


class NotApplicable(Exception):
    """There is nothing to check here."""


@dataclass(frozen=True)
class Finding:
    subject: str  # a role, such as writer, or a node
    check: str
    outcome: Outcome
    detail: str  # for a failure, the cause and the cure

    @property
    def failed(self) -> bool:
        return self.outcome is Outcome.FAILED


def attempt(subject: str, name: str, check: Callable[[], str], cure: str = "") -> Finding:
    """`check` says what it found, or raises. `cure` goes with an error that is not our own."""
    try:
        outcome, detail = Outcome.OK, check()
    except Caution as caution:
        outcome, detail = Outcome.WARNING, str(caution)
    except NotApplicable as reason:
        outcome, detail = Outcome.SKIPPED, str(reason)
    except (InputError, RunError) as error:
        outcome, detail = Outcome.FAILED, str(error)
    except Exception as error:
        outcome, detail = Outcome.FAILED, f"{library_words(error)}. {cure}"
    return Finding(subject, name, outcome, " ".join(detail.split()))


def library_words(error: BaseException) -> str:
    """Only for errors that were raised before any record was read."""
    if isinstance(error, ValidationError):
        problems = (
            f"{'.'.join(map(str, problem['loc']))} {problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()
        )
        return f"{'; '.join(problems).strip():.600}".rstrip(".")
    return f"{type(error).__name__}: {error!s:.600}".rstrip(".")


def gibibytes(size: float) -> str:
    return f"{size / 2**30:,.{1 if size >= 2**30 else 3}f} GiB"
