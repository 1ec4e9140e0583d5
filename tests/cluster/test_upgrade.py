"""Going on with run folders of format 1."""

import shutil

import pytest

from ehrqa import Run
from tests.support import FORMAT_1, ehrqa, holds, read_rows

pytestmark = pytest.mark.slow
INPUT = FORMAT_1 / "input"


def test_an_interrupted_run_is_finished_with_the_votes_that_it_has(cluster, tmp_path):
    out = shutil.copytree(FORMAT_1 / "interrupted", tmp_path / "run")
    run_id = Run(out).summary()["run_id"]
    profile = tmp_path / "profile.toml"
    profile.write_text(f"format_version = 1\n{(INPUT / 'cluster.toml').read_text()}")
    command = ["run", INPUT / "questions.csv", "--notes", INPUT / "notes.csv", "--out", out]

    outcome = ehrqa(*command, "--profile", profile)

    assert outcome.code == 0, outcome.stderr
    assert "Redoing the prepare phase and any after it, as this release" in outcome.stderr
    rows, then = Run(out).to_arrow().to_pylist(), read_rows(FORMAT_1 / "exports/charts.jsonl")
    changed = rows.pop(4)  # Its list item now has a heading.
    assert holds(rows, then[:4] + then[5:])
    assert "STOP taking: - Ibuprofen" in changed["answer"]
    summary = Run(out).summary()
    assert summary["phases"]["vote"]["requests"] == summary["sentences"] - 8 - 4
    assert summary["run_id"] == run_id
    assert "Redoing" not in ehrqa(*command, "--profile", profile).stderr


@pytest.mark.parametrize("damaged", [(), ("prepare", "select", "answer")])
def test_a_finished_run_of_excerpts_keeps_all_that_is_whole_and_current(cluster, tmp_path, damaged):
    out = shutil.copytree(FORMAT_1 / "run", tmp_path / "run")
    before = sorted(out.rglob("*.parquet"))
    for phase in damaged:
        next(out.glob(f"{phase}/*/000001.parquet")).write_bytes(b"PAR1")
    outcome = ehrqa("run", INPUT / "archehr-qa.xml", "--out", out)
    assert outcome.code == 0, outcome.stderr
    assert "Redoing the answer phase" in outcome.stderr  # Its prompts have changed.
    assert outcome.stderr.count("Redoing") == 1 + bool(damaged)
    assert {file.parts[-3] for file in set(out.rglob("*.parquet")) ^ set(before)} == {"answer"}
    assert holds(Run(out).to_arrow().to_pylist(), read_rows(FORMAT_1 / "answers.jsonl"))
