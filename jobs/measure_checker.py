"""Measure the citation checker: python -m jobs.measure_checker --help"""

import json
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from ehrqa.answer.checker import Checker, Claim
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.inputs.archehr import read_cases
from ehrqa.inputs.key import read_key
from ehrqa.records import Verdict
from ehrqa.storage import Location

SELECTED = 12  # sentences that the writer sees
ANSWER_SENTENCES = 4
Row = dict[str, Any]


class Metered:
    """Counts the pairs that a model is asked about."""

    def __init__(self, model: PairModel) -> None:
        self.model, self.labels, self.pairs = model, model.labels, 0

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        self.pairs += len(pairs)
        return self.model.logits(pairs)


def among_neighbours(rows: list[Row], index: int) -> Claim:
    """A row's claim, with the evidence of the nearest rows selected too, as in a real case."""
    nearest = sorted(range(len(rows)), key=lambda other: abs(other - index))
    texts = list(dict.fromkeys(text for other in nearest for text in rows[other]["evidence"]))
    evidence = {str(number): text for number, text in enumerate(texts[:SELECTED])}
    own = [id_ for id_, text in evidence.items() if text in rows[index]["evidence"]]
    return Claim(rows[index]["claim"], own, evidence)


def measure_claims(model: Metered, threshold: float, rows: list[Row]) -> Row:
    checker = Checker(model, threshold)
    claims = [among_neighbours(rows, index) for index in range(len(rows))]
    cost = {}
    verdicts = {}
    for kind in dict.fromkeys(row["kind"] for row in rows):
        pairs, started = model.pairs, time.process_time()
        verdicts[kind] = checker.review(
            [claim for claim, row in zip(claims, rows, strict=True) if row["kind"] == kind]
        )
        cost[kind] = np.array([model.pairs - pairs, time.process_time() - started])

    faithful = [claim for claim, row in zip(claims, rows, strict=True) if row["kind"] == "faithful"]
    miscited = checker.review([Claim(c.text, [list(c.evidence)[-1]], c.evidence) for c in faithful])
    faulty_cost = sum(spent for kind, spent in cost.items() if kind != "faithful")
    return {
        "kinds": {
            kind: {
                "claims": len(found),
                "flagged": sum(verdict.problem is not None for verdict in found),
                "of_which_moved": sum(v.problem == "wrong_citation" for v in found),
                "problems": Counter(verdict.problem for verdict in found if verdict.problem),
            }
            for kind, found in verdicts.items()
        },
        "faithful_but_miscited": {
            "claims": len(faithful),
            "moved_to_own_evidence": sum(
                (verdict.verdict is Verdict.SUPPORTED)
                and set(verdict.citations) <= set(claim.citations)
                for claim, verdict in zip(faithful, miscited, strict=True)
            ),
        },
        f"pairs_and_cpu_seconds_per_{ANSWER_SENTENCES}_sentences": {
            name: np.round(ANSWER_SENTENCES * spent / max(1, count), 2).tolist()
            for name, spent, count in (
                ("faithful", cost.get("faithful", 0), len(faithful)),
                ("faulty", faulty_cost, len(rows) - len(faithful)),
            )
        },
    }


def measure_alignment(checker: Checker, xml: str, key_path: str) -> Row:
    key = read_key(key_path)
    right = given = wanted = 0
    for case in read_cases(Location.of(xml)):
        answer = key[case.case_id].clinician_answer_sentences if case.case_id in key else []
        found = checker.align([s.text for s in answer], {s.id: s.text for s in case.sentences})
        for sentence, ids in zip(answer, found, strict=True):
            right += len(set(ids) & set(sentence.citations))
            given += len(ids)
            wanted += len(sentence.citations)
    micro_f1 = round(200 * right / max(1, given + wanted), 1)
    return {"right": right, "given": given, "wanted": wanted, "micro_f1": micro_f1}


@click.command()
@click.option("--claims", metavar="JSONL", help="Rows of {kind, evidence, claim}.")
@click.option("--align", nargs=2, metavar="XML KEY", help="Cases and a 2026 key.")
@click.option("--model", default=CheckSettings().model, show_default=True)
@click.option("--threshold", default=CheckSettings().threshold, show_default=True)
def main(claims: str | None, align: tuple[str, str] | None, model: str, threshold: float) -> None:
    """Print how often each kind of claim is flagged, what that costs, and the alignment's F1."""
    if not claims and not align:
        raise click.UsageError("give --claims, --align or both")
    from ehrqa.engines.cross_encoder import CrossEncoder

    metered = Metered(CrossEncoder(model))
    results: Row = {}
    if claims:
        lines = Location.of(claims).read_text().splitlines()
        rows = [json.loads(line) for line in lines if line.strip()]
        results |= measure_claims(metered, threshold, rows)
    if align:
        results["alignment"] = measure_alignment(Checker(metered, threshold), *align)
    click.echo(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
