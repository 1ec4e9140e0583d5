"""Measure the citation checker: python -m jobs.measure_checker --help"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ehrqa.answer.checker import Checker
from ehrqa.answer.writing import Writer
from ehrqa.cli.running import set_option
from ehrqa.config import Settings
from ehrqa.engines.protocol import Reply, Request
from ehrqa.inputs.archehr import read_cases
from ehrqa.inputs.key import read_key
from ehrqa.profiles import load_settings, parse_overrides
from ehrqa.prompting import load_templates
from ehrqa.records import Case, Verdict
from ehrqa.runs.materials import checker_materials
from ehrqa.stages.steps import load_checker
from ehrqa.storage import Location

Row = dict[str, Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Replay:
    """A writer that says the same again when it is asked to rewrite."""

    def __init__(self, text: str) -> None:
        self.text, self.requests = text, 0

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self.requests += len(requests)
        return [Reply(text=self.text) for _ in requests]


def _rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text("utf-8").split("\n") if line.strip()]


def _checker(assignments: tuple[str, ...]) -> tuple[Settings, Checker]:
    settings = load_settings("cluster", parse_overrides(assignments))
    return settings, load_checker(checker_materials(settings), gpu=False)


@click.group()
def main() -> None:
    """Each command prints counts as JSON. None uses the judge."""


@main.command()
@click.argument("claims", type=FILE)
@click.argument("output", type=FILE)
def verdicts(claims: Path, output: Path) -> None:
    """Count the OUTPUT of `ehrqa check CLAIMS --json` by each claim's `kind`."""
    counts: dict[str, Counter[str]] = {"faithful": Counter(), "faulty": Counter()}
    for row, found in zip(_rows(claims), _rows(output), strict=True):
        for group in {row["kind"], "faithful" if row["kind"] == "faithful" else "faulty"}:
            counts.setdefault(group, Counter())[found["verdict"]] += 1
    click.echo(json.dumps({kind: {v: n[v] for v in Verdict} for kind, n in counts.items()}))


@main.command()
@click.argument("file", type=FILE)
@set_option
def replies(file: Path, assignments: tuple[str, ...]) -> None:
    """Put rows of {case, reply} through the answer phase, and count those that are kept."""
    settings, checker = _checker(assignments)
    outcomes: Counter[str] = Counter()
    checks: Counter[str] = Counter()
    for row in _rows(file):
        plain, checked = Case(**row["case"]), Case(**row["case"])
        writer = Replay(row["reply"])
        Writer(settings, load_templates(), Replay(row["reply"])).answer([plain])
        Writer(settings, load_templates(), writer, checker).answer([checked])
        if plain.answer:
            kept = writer.requests == 1 and checked.answer_text == plain.answer_text
            outcomes["as_written" if kept and checked.method == "written" else "changed"] += 1
            checks.update(sentence.check for sentence in checked.answer)
        else:
            outcomes["no_draft"] += 1
    click.echo(json.dumps({"replies": outcomes, "sentences": checks}))


@main.command()
@click.argument("xml")
@click.argument("key_path", metavar="KEY")
@set_option
def align(xml: str, key_path: str, assignments: tuple[str, ...]) -> None:
    """The micro-F1 of aligning a 2026 key's answers to their notes."""
    checker, key = _checker(assignments)[1], read_key(key_path)
    right = given = wanted = 0
    for case in read_cases(Location.of(xml)):
        answer = key[case.case_id].clinician_answer_sentences if case.case_id in key else []
        found = checker.align([s.text for s in answer], {s.id: s.text for s in case.sentences})
        for sentence, ids in zip(answer, found, strict=True):
            right += len(set(ids) & set(sentence.citations))
            given += len(ids)
            wanted += len(sentence.citations)
    micro_f1 = round(200 * right / max(1, given + wanted), 1)
    click.echo(json.dumps({"right": right, "given": given, "wanted": wanted, "micro_f1": micro_f1}))


if __name__ == "__main__":
    main()
