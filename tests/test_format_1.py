"""Run folders and profiles as format 1's release wrote them."""

import csv
import io
import json
import shutil
from functools import reduce

import pyarrow.parquet as pq
import pytest

from ehrqa import Answerer, Run
from ehrqa.profiles import _baseline, load_settings, setting_names
from ehrqa.runs.folder import RunFolder
from tests.support import FORMAT_1, ehrqa, holds, read_rows


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(FORMAT_1 / name, tmp_path / name)


def parse(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    return json.loads(path.read_text()) if "archehr" in path.suffix else read_rows(path)


@pytest.mark.parametrize(
    ("run", "export"),
    [
        ("run", "answers.jsonl"),
        *(("charts", f"exports/charts.{kind}") for kind in ("jsonl", "csv", "parquet", "fhir")),
        *(("charts", f"exports/charts.archehr-{rules}") for rules in ("2025", "2026-2", "2026-3")),
    ],
)
def test_every_row_is_exported_as_it_was(copy, tmp_path, run, export):
    then = FORMAT_1 / export
    now = tmp_path / then.name
    assert ehrqa("export", copy(run), "--format", then.suffix[1:], "-o", now).code == 0
    assert holds(parse(now), parse(then), in_order=then.suffix != ".fhir")


def test_status_and_the_page_read_it(copy, tmp_path):
    run = copy("charts")
    then = json.loads((FORMAT_1 / "exports/charts.status").read_text())
    assert holds(Run(run).summary(), then, in_order=False)
    assert "6 of 6 cases" in ehrqa("report", run, "-o", tmp_path / "page.html").stdout
    assert Run(copy("interrupted")).summary()["phases"]["vote"]["cases"] == 3


def test_its_run_id_is_derived_and_tells_runs_apart(copy):
    ids = [set(Run(run).to_arrow()["run_id"].to_pylist()) for run in (copy("run"), copy("charts"))]
    assert ids[0] == {Run(FORMAT_1 / "run").summary()["run_id"]} != ids[1]


def test_a_run_without_a_phase_opens(copy):
    manifest = copy("run") / "manifest.json"
    stored = json.loads(manifest.read_text())
    del stored["chain"]["select"]
    manifest.write_text(json.dumps(stored))
    assert Run(manifest.parent).summary()["state"] == "finished"
    assert Run(manifest.parent).to_arrow().num_rows == 3
    assert RunFolder(manifest.parent).manifest.before("answer") == "vote"


def test_a_newer_format_is_refused(copy):
    manifest = copy("run") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format_version": 1', '"format_version": 99'))
    assert "written by a newer ehrqa" in ehrqa("status", manifest.parent).stderr


def test_every_setting_has_a_frozen_value():
    for name in setting_names():
        assert reduce(dict.get, name.split("."), _baseline()) is not None, name


def test_a_fitted_profile_has_the_settings_that_its_release_ran_with():
    ran = RunFolder(FORMAT_1 / "run").settings
    assert load_settings(str(FORMAT_1 / "profile.toml")) == ran
    extending = load_settings(str(FORMAT_1 / "input/extends-laptop.toml"))
    assert extending.select.weights == ran.select.weights | {"length": 1.0}
    assert extending.model_copy(update={"select": ran.select}) == ran


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "export"),
    [("profile.toml", "fitted.jsonl"), ("input/extends-laptop.toml", "extends-laptop.jsonl")],
)
def test_a_fitted_profile_selects_as_it_did(profile, export):
    answerer = Answerer(FORMAT_1 / profile)
    notes, questions = (parse(FORMAT_1 / f"input/{name}.csv") for name in ("notes", "questions"))
    for asked, then in zip(questions[:5], parse(FORMAT_1 / "exports" / export), strict=False):
        own = [note for note in notes if note["patient_id"] == asked["patient_id"]]
        now = answerer.ask(asked["question"], own, asked["case_id"], asked["asked_at"])
        assert holds(now["evidence"], then["evidence"], in_order=False)
