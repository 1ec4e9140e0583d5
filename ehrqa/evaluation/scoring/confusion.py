"""A run's sentence labels against the key's: the paper's Tables 2 and 3."""

from collections import Counter
from collections.abc import Iterable

from ehrqa.evaluation.scoring.checks import Key
from ehrqa.records import LABELS, Case

# What each matrix calls each label.
MATRICES = {
    "confusion": dict(zip(LABELS, ("essential", "supplementary", "not_relevant"), strict=True)),
    "lenient_confusion": dict(zip(LABELS, ("relevant", "relevant", "not_relevant"), strict=True)),
}


def classes(matrix: str) -> list[str]:
    return list(dict.fromkeys(MATRICES[matrix].values()))


def confusion_counts(cases: Iterable[Case], key: Key) -> dict[str, int]:
    """Counts named MATRIX_GOLD_as_GIVEN. A sentence that a failure left unlabelled is in none."""
    pairs = Counter(
        (gold[sentence.id], sentence.label)
        for case in cases
        for gold in [key[case.case_id].labels]
        for sentence in case.sentences
        if sentence.label and sentence.id in gold
    )
    if not pairs:
        return {}
    counts = {
        f"{matrix}_{gold}_as_{given}": 0
        for matrix in MATRICES
        for gold in classes(matrix)
        for given in classes(matrix)
    }
    for matrix, names in MATRICES.items():
        for (gold_label, label), sentences in pairs.items():
            counts[f"{matrix}_{names[gold_label]}_as_{names[label]}"] += sentences
    return counts
