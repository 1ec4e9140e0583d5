"""ehrqa check"""

import json
from collections import Counter, defaultdict
from typing import Any

import click

from ehrqa.cli.running import profile_options, settings_of


@click.command()
@click.argument("path", metavar="CLAIMS.jsonl")
@profile_options
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each claim.")
def check(path: str, as_json: bool, **chosen: Any) -> None:
    """Check claims against their evidence, without Ray.

    Each line has `claim`, `evidence` (a list of texts) and perhaps `question`. Verdicts are also
    counted by `kind`, if it is given. A profile that has a writer uses it as the judge.
    """
    from ehrqa.evaluation.claims import check_claims, read_claims
    from ehrqa.records import Verdict

    settings = settings_of(**chosen)
    claims, kinds = zip(*read_claims(path), strict=True)
    counts: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)
    for number, review in enumerate(check_claims(claims, settings), 1):
        for group in filter(None, ["Claims", kinds[number - 1] and f"  {kinds[number - 1]}"]):
            counts[group][review.verdict] += 1
        if as_json:
            click.echo(json.dumps({"verdict": review.verdict, "problem": review.problem}))
        else:
            click.echo(f"{number:>5}  {review.verdict:<12} {review.problem or ''}".rstrip())
    for group, own in counts.items():
        shares = (f"{own[v]:,} {v} ({own[v] / own.total():.1%})" for v in Verdict)
        click.echo(f"{group}: {', '.join(shares)}", err=as_json)
