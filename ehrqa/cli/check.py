"""ehrqa check"""

import json
from collections import Counter

import click

from ehrqa.cli.running import profile_option, set_option


@click.command()
@click.argument("path", metavar="CLAIMS.jsonl")
@profile_option
@set_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each claim.")
def check(path: str, profile: str, assignments: tuple[str, ...], as_json: bool) -> None:
    """Check claims against their evidence, without Ray.

    Each line has `claim`, `evidence` (a list of texts) and perhaps `question`. A profile that has
    a writer also uses it as the judge.
    """
    from ehrqa.evaluation.claims import check_claims, read_claims
    from ehrqa.profiles import load_settings, parse_overrides
    from ehrqa.records import Verdict

    settings = load_settings(profile, parse_overrides(assignments))
    counts: Counter[Verdict] = Counter()
    for number, review in enumerate(check_claims(read_claims(path), settings), 1):
        counts[review.verdict] += 1
        if as_json:
            click.echo(json.dumps({"verdict": review.verdict, "problem": review.problem}))
        else:
            click.echo(f"{number:>5}  {review.verdict:<12} {review.problem or ''}".rstrip())
    shares = (f"{counts[v]:,} {v} ({counts[v] / counts.total():.1%})" for v in Verdict)
    click.echo(f"Claims: {', '.join(shares)}", err=as_json)
