"""ehrqa doctor"""

import json
from dataclasses import asdict
from typing import Any

import click

from ehrqa.cli.running import profile_options, settings_of
from ehrqa.errors import RunError


@click.command()
@profile_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def doctor(as_json: bool, **chosen: Any) -> None:
    """Check that a profile's models will run here, or on the cluster that this job is on.

    It needs no input. If all else passes, it loads each model and tries it on invented cases.
    """
    from ehrqa.pipeline.doctor import examine

    findings = []
    for finding in examine(settings_of(**chosen)):
        findings.append(finding)
        if not as_json:
            name = f"{finding.subject} {finding.check}"
            click.echo(f"{finding.outcome:<8}{name:<29}{finding.detail}")
    failed = sum(finding.failed for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": not failed, "checks": list(map(asdict, findings))}))
    if failed:
        raise RunError(f"{failed} of {len(findings)} checks failed")
