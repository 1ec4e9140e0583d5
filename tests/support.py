"""Builders that many tests share."""

import contextlib
import csv
import io
import json
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow.parquet as pq
import pytest

from ehrqa.cli import main
from ehrqa.profiles import load_settings
from ehrqa.records import Case, Sentence
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import PHASES, Manifest
from ehrqa.runs.shards import write_shard

ROOT = Path(__file__).parents[1]
FORMAT_1 = ROOT / "tests/data/format-1"
FORMAT_2 = ROOT / "tests/data/format-2"
FAULTS = ROOT / "tests/data/faults"
BIN = Path(sys.executable).parent
TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
needs_vllm = pytest.mark.skipif(not find_spec("vllm") and not os.getenv("CI"), reason="needs vLLM")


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


def write_xml(path, cases, question="Why?"):
    """`cases` maps each id to its sentences."""
    elements = (
        f'<case id="{case_id}"><clinician_question>{escape(question)}</clinician_question>'
        "<note_excerpt_sentences>\n"
        + "".join(f'<sentence id="{n}">{escape(t)}</sentence>\n' for n, t in enumerate(texts, 1))
        + "</note_excerpt_sentences></case>\n"
        for case_id, texts in cases.items()
    )
    path.write_text(f"<annotations>\n{''.join(elements)}</annotations>", "utf-8")
    return path


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(command, **options):
    """Run a command that ends with its port option, and yield its URL once it listens."""
    port = free_port()
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | options
    server = subprocess.Popen(
        [BIN / command[0], *command[1:], str(port)], start_new_session=True, **output
    )

    def listening():
        assert server.poll() is None, f"{command[0]} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(30)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)


def environment_without_ehrqa(folder):
    """A Python with the dependencies but not this checkout, whose .pth file it never reads."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [site] = Path(sys.prefix).glob("lib/*/site-packages")
    (next(folder.glob("lib/*/site-packages")) / "dependencies.pth").write_text(str(site))
    python = folder / "bin/python"
    check = subprocess.run([python, "-c", "import ehrqa.records"], cwd=folder, capture_output=True)
    assert check.returncode != 0
    return python


def read_rows(path):
    return list(map(json.loads, Path(path).read_text().splitlines()))


def holds(now, then, in_order=True):
    """Whether all that was there still is. Fields may have been added, after the others."""
    if isinstance(then, dict):
        assert not in_order or list(now)[: len(then)] == list(then)
        return all(holds(now[name], value, False) for name, value in then.items())
    if isinstance(then, list):
        return all(holds(*pair, in_order) for pair in zip(now, then, strict=True))
    assert now == (pytest.approx(then, abs=1e-5) if isinstance(then, float) else then)
    return True


def sets(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def read_export(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    return json.loads(path.read_text()) if "archehr" in path.suffix else read_rows(path)
