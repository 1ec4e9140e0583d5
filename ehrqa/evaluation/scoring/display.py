"""Scores as tables for a terminal."""

from collections.abc import Iterator, Sequence

from ehrqa.evaluation.scoring.confusion import MATRICES, classes
from ehrqa.evaluation.scoring.leaderboard import REPORTED, Scores

_BASELINES = {"2026-1": "copy the narrative", "2026-3": "copy the note"}


def render(scores: Scores, rules: str) -> str:
    heading = f"ArchEHR-QA {rules} rules. Cases scored: {scores['cases']}"
    if "failed_cases" in scores:
        heading += f" ({scores['failed_cases']} failed, {scores['no_evidence_cases']} no evidence)"
    tables = [_citations(scores), _text(scores, rules), _overall(scores, rules)]
    tables += [_matrix(scores, matrix) for matrix in MATRICES]
    filled = (rows for rows in map(list, tables) if len(rows) > 1)
    return "\n\n".join([heading, *map(_table, filled)])


def _citations(scores: Scores) -> Iterator[list[str]]:
    yield ["citations", "precision", "recall", "F1", "95% interval", "F1, cite everything"]
    for view in ("strict_", "lenient_", ""):
        for name in (f"{view}micro", f"{view}macro"):
            if f"{name}_f1" in scores:
                shares = [_points(scores, f"{name}_{part}") for part in ("precision", "recall")]
                yield [name.replace("_", " "), *shares, *_beside(scores, f"{name}_f1")]


def _text(scores: Scores, rules: str) -> Iterator[list[str]]:
    yield ["text", "score", "95% interval", _BASELINES.get(rules, "")]
    for name in REPORTED.get(rules, ()):
        yield [name, *_beside(scores, name)]


def _overall(scores: Scores, rules: str) -> Iterator[list[str]]:
    yield ["official", "score", "95% interval", _BASELINES.get(rules, "")]
    if rules == "2025":
        yield ["factuality", *_beside(scores, "strict_micro_f1")[:2], ""]
        yield ["relevance", *_beside(scores, "overall_relevance_score")]
    same_as = {"2026-2": "strict_micro_f1", "2026-4": "micro_f1"}
    score, interval, baseline = _beside(scores, same_as.get(rules, "overall_score"))
    yield ["overall", score, interval, baseline if rules in _BASELINES else ""]


def _matrix(scores: Scores, matrix: str) -> Iterator[list[str]]:
    names = classes(matrix)
    yield ["key (down), run (across)", *(name.replace("_", "-") for name in names)]
    for gold in names:
        cells = [f"{matrix}_{gold}_as_{given}" for given in names]
        if cells[0] in scores:
            yield [gold.replace("_", "-"), *(str(scores[cell]) for cell in cells)]


def _beside(scores: Scores, name: str) -> list[str]:
    """A score, its interval and its baseline."""
    low, high = _points(scores, f"{name}_low"), _points(scores, f"{name}_high")
    interval = f"{low} to {high}" if low else ""
    return [_points(scores, name) or "missing", interval, _points(scores, f"baseline_{name}")]


def _points(scores: Scores, name: str) -> str:
    return f"{scores[name]:.1f}" if name in scores else ""


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for label, *cells in rows
    )
    return "\n".join(line.rstrip() for line in lines)
