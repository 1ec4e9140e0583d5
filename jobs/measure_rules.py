"""Measure the rules that need no model: python -m jobs.measure_rules CLAIMS.jsonl..."""

import json
from collections import Counter
from pathlib import Path

import click

from ehrqa.answer.rules import mismatch, unseen


def _shares(outcomes: Counter[str]) -> str:
    total = outcomes.total()
    counts = (f"{outcomes[o]} {o} ({outcomes[o] / total:.1%})" for o in ("rejected", "unseen"))
    return f"{total} claims, {', '.join(counts)}"


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--kinds", is_flag=True, help="Count each kind of fault apart.")
@click.option("--errors", is_flag=True, help="Print good claims flagged and faults not rejected.")
def main(files: tuple[Path, ...], kinds: bool, errors: bool) -> None:
    """Rows have `claim`, `evidence`, `kind` (`faithful`, or a fault) and perhaps `question`."""
    for file in files:
        groups: dict[str, Counter[str]] = {}
        for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            arguments = row["claim"], row["evidence"], row.get("question", "")
            rejection, doubt = mismatch(*arguments), unseen(*arguments)
            outcome = "rejected" if rejection else "unseen" if doubt else "passed"
            good = row["kind"] == "faithful"
            groups.setdefault(row["kind"] if good or kinds else "faulty", Counter())[outcome] += 1
            if errors and outcome != ("passed" if good else "rejected"):
                click.echo(
                    f"{row['kind']} {outcome}: {arguments} {' '.join(rejection or doubt or ())}"
                )
        for group, outcomes in sorted(groups.items()):
            click.echo(f"{file.name} {group}: {_shares(outcomes)}")


if __name__ == "__main__":
    main()
