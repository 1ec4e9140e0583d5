"""Going on with run folders of earlier formats."""

import shutil

import pytest

from ehrqa import Run
from tests.support import FORMAT_1, FORMAT_2, ehrqa, read_rows

pytestmark = pytest.mark.slow
INPUT = FORMAT_1 / "input"
COMMAND = ["run", INPUT / "questions.csv", "--notes", INPUT / "notes.csv"]
COMMAND += ["--profile", INPUT / "cluster.toml", "--set", "check.enabled=false"]
COMMAND += ["--set", "answer.structured=false", "--set", "route.enabled=false"]


def test_an_interrupted_run_is_finished_in_its_own_folder(cluster, tmp_path):
    out = shutil.copytree(FORMAT_1 / "interrupted", tmp_path / "run")
    run_id = Run(out).summary()["run_id"]
    outcome = ehrqa(*COMMAND, "--out", out)
    assert outcome.code == 0, outcome.stderr
    assert "Redoing the prepare phase and any after it" in outcome.stderr
    rows, then = Run(out).to_arrow().to_pylist(), read_rows(FORMAT_1 / "exports/charts.jsonl")
    assert [(row["case_id"], row["reason"], row["run_id"]) for row in rows] == [
        (row["case_id"], row["reason"], run_id) for row in then
    ]
    assert "Redoing" not in ehrqa(*COMMAND, "--out", out).stderr


def test_what_an_older_run_did_skipped_or_forgot_is_skipped(cluster, tmp_path):
    outcome = ehrqa(*COMMAND, "--out", tmp_path / "run", "--skip", FORMAT_2 / "nightly")
    assert outcome.code == 0, outcome.stderr
    failed = [row for row in read_rows(FORMAT_2 / "exports/nightly.jsonl") if row["reason"]]
    assert Run(tmp_path / "run").summary()["skipped"]["already_done"] == 6 - len(failed)
