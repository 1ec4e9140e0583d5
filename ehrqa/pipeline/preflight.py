"""Checks every model where it will run, before any vote is paid for."""

from collections.abc import Callable, Iterator
from functools import partial

from ehrqa.config import ModelSettings, Role, Settings
from ehrqa.engines.findings import Finding, Outcome
from ehrqa.engines.model_checks import check_model
from ehrqa.errors import InputError
from ehrqa.pipeline import cluster
from ehrqa.pipeline.progress import say, warn

Check = Callable[[Role, Settings], list[Finding]]
_PHASES: dict[Role, str] = {"classifier": "vote", "writer": "answer"}


def check_before_voting(settings: Settings, *, cannot_grow: bool) -> None:
    if cannot_grow:
        for role in _PHASES:
            cluster.check_fits(getattr(settings, role), role)
    # A cross-encoder that does not load has cost nothing.
    roles: list[Role] = [
        role for role in used_roles(settings) if role == "writer" or settings.classifier_is_llm
    ]
    if roles:
        say(f"Checking the {' and the '.join(roles)}, without their weights")
    for findings in where_they_run(roles, settings, check_model):
        for finding in findings:
            if finding.outcome is Outcome.WARNING:
                warn(f"the {finding.subject}: {finding.detail}")
        if failed := [finding for finding in findings if finding.failed]:
            causes = (f"the {f.subject} cannot run ({f.check}): {f.detail}" for f in failed)
            raise InputError("\n".join(causes))


def used_roles(settings: Settings) -> list[Role]:
    has_writer = settings.has_writer and not settings.question.only
    return ["classifier", "writer"] if has_writer or settings.uses_checker else ["classifier"]


def where_they_run(roles: list[Role], settings: Settings, check: Check) -> Iterator[list[Finding]]:
    """Wait for a worker such as each role's phase will get, and run the check on it."""
    by_shape: dict[cluster.Shape, list[Role]] = {}
    for role in roles:  # Roles of one shape share a process, as vLLM is slow to import.
        model: ModelSettings = getattr(settings, role)
        by_shape.setdefault(cluster.shape_of(model), []).append(role)
    # The largest first: the node that an autoscaler starts for it serves the other too.
    for shape, sharing in sorted(by_shape.items(), key=lambda item: -item[0].gpus):
        cluster.wait_for(shape, f"the {_PHASES[sharing[0]]} phase", settings.run.wait_seconds, say)
        work = partial(_check_each, check, sharing, settings)
        yield cluster.on_a_worker(shape, work, settings.run.stall_seconds)


def _check_each(check: Check, roles: list[Role], settings: Settings) -> list[Finding]:
    return [finding for role in roles for finding in check(role, settings)]
