"""Choose a selection rule for labelled cases, and estimate how it will do on new ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from ehrqa.config import SelectSettings, Settings
from ehrqa.errors import InputError
from ehrqa.evaluation.calibration.charts import fit_charts
from ehrqa.evaluation.calibration.rules import EVERYTHING, Fit, Rows, fit_rules
from ehrqa.evidence.selection import select
from ehrqa.hashing import digest
from ehrqa.inputs.key import LabelledCase
from ehrqa.metrics import Counts, bootstrap, bootstrap_f1, count, f1, micro
from ehrqa.records import Case, one_line

MIN_GROUPS = 5
_FOLDS = 10
_LEAST_LEAD = 3.0  # F1 points. A fitted cut gains a little by luck, and it drops evidence.


@dataclass(frozen=True)
class Estimate:
    """Strict micro scores, in points, on cases that were held out of the fit."""

    precision: float
    recall: float
    f1: float
    f1_interval: tuple[float, float]

    @classmethod
    def of(cls, counts: Sequence[Counts]) -> Self:
        return cls(*micro(counts), bootstrap_f1(counts))


class Outcome(StrEnum):
    """What becomes of a case, against its labels."""

    RIGHT = "right"  # Its evidence holds an essential sentence.
    WRONG = "wrong"
    WITHHELD_RIGHTLY = "withheld_rightly"  # The key has no essential sentence for it.
    WITHHELD_WRONGLY = "withheld_wrongly"

    @classmethod
    def of(cls, counts: Counts) -> "Outcome":
        if counts.predicted:
            return cls.RIGHT if counts.hits else cls.WRONG
        return cls.WITHHELD_WRONGLY if counts.gold else cls.WITHHELD_RIGHTLY


@dataclass(frozen=True)
class Calibration:
    chosen: str  # a key of candidates
    select: SelectSettings
    expected: Estimate  # of the whole procedure, with the choice made anew in each fold
    candidates: dict[str, Estimate]
    gain_interval: tuple[float, float]  # of expected F1 over citing everything
    cases: int
    groups: int
    drafts: dict[Outcome, int]

    @property
    def baseline(self) -> Estimate:
        return self.candidates["everything"]

    @property
    def beats_baseline(self) -> bool:
        return self.gain_interval[0] > 0 and self.chosen != "everything"


def calibrate(
    cases: Sequence[LabelledCase], settings: Settings, target_recall: float | None = None
) -> Calibration:
    """Fit selection to cases that hold the scores of the classifier in `settings`."""
    if target_recall is not None and not 0 < target_recall <= 1:
        raise InputError("the target recall is a share above 0 and up to 1, such as 0.9")
    groups = group_cases(cases)
    if len(groups) < MIN_GROUPS:
        raise InputError(
            f"too few cases: calibration needs at least {MIN_GROUPS} labelled cases that share no "
            f"patient or note, and found {len(groups)}; label more, ideally 20"
        )
    if not any(_gold(item) for item in cases):
        raise InputError("the key marks no sentence of these cases essential; label some that are")
    fit = _fitter(groups, settings, target_recall)

    by_rule: dict[str, list[Counts]] = defaultdict(list)
    by_choice: list[Counts] = []
    drafts: Counter[Outcome] = Counter()
    for fold in range(min(_FOLDS, len(groups))):
        fits = fit(fold)
        for group in groups[fold::_FOLDS]:
            counts = {name: _count_selected(group, one.select) for name, one in fits.items()}
            for name, own in counts.items():
                by_rule[name].append(Counts(*map(sum, zip(*own, strict=True))))
            by_choice.append(by_rule[_choose(fits)][-1])
            drafts.update(map(Outcome.of, counts[_choose(fits)]))

    fits = fit(None)
    chosen = _choose(fits)
    origin = {
        "fitted_for": settings.classifier.model,
        "fitted_on": sorted({item.case.content_digest for item in cases}),
    }
    return Calibration(
        chosen=chosen,
        select=fits[chosen].select.model_copy(update=origin),
        expected=Estimate.of(by_choice),
        candidates={name: Estimate.of(counts) for name, counts in by_rule.items()},
        gain_interval=gain_interval(by_choice, by_rule["everything"]),
        cases=len(cases),
        groups=len(groups),
        drafts={outcome: drafts[outcome] for outcome in Outcome},
    )


def _fitter(
    groups: Sequence[Sequence[LabelledCase]], settings: Settings, target_recall: float | None
) -> Callable[[int | None], dict[str, Fit]]:
    """Fits every rule that applies, without the given fold."""
    ranked = [item.case.is_ranked for group in groups for item in group]
    if sum(ranked) <= len(ranked) / 2:
        rows = Rows.of(groups)

        def fit_excerpts(fold: int | None) -> dict[str, Fit]:
            fits = fit_rules(rows.where(rows.group % _FOLDS != fold), settings, target_recall)
            kept = {"chart": settings.select.chart} if settings.ranks_charts else {}
            return {n: Fit(one.select.model_copy(update=kept), one.f1) for n, one in fits.items()}

        return fit_excerpts

    def fit(fold: int | None) -> dict[str, Fit]:
        cases = [item for at, group in enumerate(groups) if at % _FOLDS != fold for item in group]
        cases = [item for item in cases if item.case.is_ranked]
        chart = fit_charts(cases, settings.select.chart, target_recall)
        select = settings.select.model_copy(update={"chart": chart})
        # A whole chart is never a draft, so citing everything is only there to compare with.
        return {"everything": Fit(EVERYTHING, 0), "chart": Fit(select, 100)}

    return fit


def group_cases(cases: Sequence[LabelledCase]) -> list[list[LabelledCase]]:
    """Join cases that share a patient or a note. The order follows content, not input order."""
    groups: list[tuple[set[tuple[str, str]], list[LabelledCase]]] = []
    for item in sorted(cases, key=lambda item: (item.case.content_digest, item.case.case_id)):
        sources, members = _sources(item.case), [item]
        for joined in [group for group in groups if not sources.isdisjoint(group[0])]:
            groups.remove(joined)
            sources, members = sources | joined[0], joined[1] + members
        groups.append((sources, members))
    return [members for _, members in groups]


def gain_interval(ours: Sequence[Counts], baseline: Sequence[Counts]) -> tuple[float, float]:
    """A 95% interval of the difference in micro-F1. Each draw takes the same cases from both."""
    pairs = [(*own, *base) for own, base in zip(ours, baseline, strict=True)]
    return bootstrap(pairs, lambda totals: f1(*totals[:3]) - f1(*totals[3:]))


def _sources(case: Case) -> set[tuple[str, str]]:
    text = ("text", digest([one_line(sentence.text) for sentence in case.sentences]))
    if case.patient_id:
        return {text, ("patient", case.patient_id)}
    return {text, *(("note", s.note_id) for s in case.sentences if s.note_id)}


def _choose(fits: dict[str, Fit]) -> str:
    """A tie goes to the simpler rule, which comes first."""
    best = max(fits, key=lambda name: fits[name].f1)
    return best if fits[best].f1 >= fits["everything"].f1 + _LEAST_LEAD else "everything"


def _gold(item: LabelledCase) -> set[str]:
    return {sentence_id for sentence_id, label in item.labels.items() if label == "essential"}


def _count_selected(group: Sequence[LabelledCase], settings: SelectSettings) -> list[Counts]:
    """Uses the pipeline's own `select`, so that what is measured is what a run will do."""
    counts = []
    for item in group:
        case = item.case.model_copy(
            update={"sentences": [s.model_copy() for s in item.case.sentences]}
        )
        select(case, settings)
        counts.append(count({sentence.id for sentence in case.evidence}, _gold(item)))
    return counts
