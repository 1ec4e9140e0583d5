"""What calibration reads, a run and a key, and what it writes, a profile."""

from dataclasses import dataclass

import tomli_w

from ehrqa.config import SelectSettings, Settings
from ehrqa.errors import InputError
from ehrqa.evaluation.calibration.reviewed import reviewed_key
from ehrqa.inputs.key import LabelledCase, label_cases
from ehrqa.migration import FORMAT_VERSION
from ehrqa.outputs.reviews import Reviews
from ehrqa.profiles import departures
from ehrqa.runs.folder import RunFolder

_ADVISED_CASES = 20
_BUDGET = "sentence_budget"  # Unlike the rest of [input], it is no property of one export.


@dataclass(frozen=True)
class Sample:
    cases: list[LabelledCase]
    left_out: dict[str, int]  # cases, by reason
    warnings: list[str]


def read_sample(folder: RunFolder, key_path: str | None, reviews: Reviews | None = None) -> Sample:
    """The cases that have both scores and labels. A key's labels come before a review's."""
    settings = folder.settings
    if settings.question.only:
        raise InputError(f"{folder.root} scored no sentences; run again without question.only")
    if settings.writer_selects:
        raise InputError(f"{folder.root} has no votes to fit; measure it with `ehrqa evaluate`")
    key, of_reviews = reviewed_key(folder.cases(), reviews) if reviews else ({}, {})
    if key_path:
        key |= {name: entry for name, entry in folder.read_key(key_path).items() if entry.labels}
        if not key:
            raise InputError(f"{key_path} has no relevance labels; use a dev key")
    elif reviews and not key:
        why = " ".join(reviews.problems()) or "Approve drafts, or label sentences, on the page."
        raise InputError(f"the review labels no case of {folder.root}. {why}")
    common, without_labels = [], 0
    for case in folder.cases("vote"):
        if case.case_id in key:
            common.append(case)
        else:
            without_labels += 1
    if not common:
        raise InputError(
            f"{key_path} labels no case of {folder.root}; use the key that belongs to this run"
        )
    labelled = label_cases(common, {case.case_id: key[case.case_id] for case in common})
    cases = [item for item in labelled if item.case.wants_draft]
    left_out = {
        "failed": (failed := sum(bool(item.case.failure) for item in labelled)),
        "not_in_key": without_labels,
        "not_in_run": len(key) - len(common),
    }

    unlabelled = sum(len(item.case.sentences) - len(item.labels) for item in cases)
    examples = set(folder.manifest.example_cases if settings.examples.shared else ())
    seen = sum(item.case.content_digest in examples for item in cases)
    problems = {
        **of_reviews,
        "cases left out because they failed": failed,
        "cases left out because they were routed past the votes": len(labelled)
        - len(cases)
        - failed,
        "cases of the run left out because they have no labels": left_out["not_in_key"],
        "cases of the key left out because the run does not hold them": left_out["not_in_run"],
        "sentences without a label, which count as not essential": unlabelled,
        "cases that were also the model's examples, which inflates the estimate": seen,
    }
    warnings = [f"{problem}: {number}" for problem, number in problems.items() if number]
    if len(cases) < _ADVISED_CASES:
        warnings.append(f"with fewer than {_ADVISED_CASES} cases, the fit and estimate are rough")
    if own := [name for name in departures(settings).get("input", {}) if name != _BUDGET]:
        names = ", ".join(f"input.{name}" for name in own)
        warnings.append(f"the profile leaves out {names}; give that again with --set")
    return Sample(cases, left_out, warnings)


def profile_text(settings: Settings, select: SelectSettings) -> str:
    """The run's settings with a new [select], so that a run with it finds its votes done."""
    values = departures(settings)
    values.get("answer", {}).pop("align", None)
    values["input"] = {
        name: own for name, own in values.get("input", {}).items() if name == _BUDGET
    }
    profile = {
        "format_version": FORMAT_VERSION,
        **{name: value for name, value in values.items() if value and name != "select"},
        "select": select.model_dump(exclude_unset=True),
    }
    return f"# Written by `ehrqa calibrate`.\n{tomli_w.dumps(profile)}"
