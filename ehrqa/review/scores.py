"""A run's citations against a key, beside the baseline of citing every sentence."""

from collections.abc import Callable, Sequence, Set
from typing import Any

from ehrqa.inputs.key import LabelledCase
from ehrqa.metrics import Counts, bootstrap_f1, count, macro, micro
from ehrqa.records import LABELS, Case, Label

Picker = Callable[[Case], set[str]]


def _cited(case: Case) -> set[str]:
    own = {citation for sentence in case.answer for citation in sentence.citations}
    return set() if case.failure else own.union(case.appended_citations)


def _selected(case: Case) -> set[str]:
    return set() if case.failure else {sentence.id for sentence in case.evidence}


def _everything(case: Case) -> set[str]:
    return {sentence.id for sentence in case.sentences}


def scores(labelled: Sequence[LabelledCase], seen: Set[str]) -> dict[str, Any]:
    """`seen` holds the content digests of the cases whose own labels shaped the run."""
    pickers = {"Cited": _cited, "Selected": _selected, "Cite everything": _everything}
    return {
        "cases": len(labelled),
        "failed": sum(bool(each.case.failure) for each in labelled),
        "seen": sum(each.case.content_digest in seen for each in labelled),
        "rows": [_row(name, pick, labelled) for name, pick in pickers.items()],
    }


def _row(name: str, pick: Picker, labelled: Sequence[LabelledCase]) -> dict[str, Any]:
    strict = [_count(each, pick, LABELS[:1]) for each in labelled]
    lenient = [_count(each, pick, LABELS[:2]) for each in labelled]
    return {
        "name": name,
        **micro(strict)._asdict(),
        "interval": bootstrap_f1(strict),
        "macro_f1": macro(strict).f1,
        "lenient_f1": micro(lenient).f1,
    }


def _count(each: LabelledCase, pick: Picker, right: Sequence[Label]) -> Counts:
    gold = {sentence_id for sentence_id, label in each.labels.items() if label in right}
    return count(pick(each.case), gold)
