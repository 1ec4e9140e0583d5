"""Builders that many tests share."""

import contextlib
import io
from dataclasses import dataclass

from ehrqa.cli import main
from ehrqa.pipeline.folder import PHASES, Manifest, RunFolder
from ehrqa.pipeline.shards import write_shard
from ehrqa.profiles import load_settings
from ehrqa.records import Case, Sentence


def make_case(*texts, case_id="1", question="Why?", **fields):
    sentences = [Sentence(id=str(number), text=text) for number, text in enumerate(texts, 1)]
    return Case(case_id=case_id, question=question, sentences=sentences, **fields)


def write_run(path, cases, settings=None, **manifest_fields):
    """A finished run folder that holds these cases in every phase."""
    folder = RunFolder(path)
    folder.save(
        Manifest(
            settings=(settings or load_settings("paper")).model_dump(),
            chain=dict.fromkeys(PHASES, "test"),
            cases=len(cases),
            shards=["00000"],
            **manifest_fields,
        )
    )
    for phase in PHASES:
        write_shard(folder.shard_file(phase, "00000"), cases)
    return folder


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str


def ehrqa(*arguments):
    """Run the command line in this process."""
    stdout, stderr, code = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    return Outcome(code, stdout.getvalue(), stderr.getvalue())
