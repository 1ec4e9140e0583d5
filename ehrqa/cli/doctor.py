"""ehrqa doctor"""

import json
from dataclasses import asdict

import click

from ehrqa.cli.running import profile_option, set_option
from ehrqa.errors import RunError


@click.command()
@profile_option
@set_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def doctor(profile: str, assignments: tuple[str, ...], as_json: bool) -> None:
    """Check that a profile's models will run here, or on the cluster that this job is on.

    It needs no input. If all else passes, it loads each model and tries it on invented cases.
    """
    from ehrqa.pipeline.doctor import examine
    from ehrqa.profiles import load_settings, parse_overrides

    findings = []
    for finding in examine(load_settings(profile, parse_overrides(assignments))):
        findings.append(finding)
        if not as_json:
            name = f"{finding.subject} {finding.check}"
            click.echo(f"{finding.outcome:<8}{name:<29}{finding.detail}")
    failed = sum(finding.failed for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": not failed, "checks": list(map(asdict, findings))}))
    if failed:
        raise RunError(f"{failed} of {len(findings)} checks failed")
