"""Run folders and profiles as format 2's release wrote them."""

import json
import shutil

import pytest

from ehrqa import InputError, Run
from ehrqa.evidence.ranking import findings
from ehrqa.migration import REMOVED
from ehrqa.profiles import load_settings
from ehrqa.runs.folder import RunFolder
from tests.support import ROOT, ehrqa, holds
from tests.test_format_1 import parse

FORMAT_2 = ROOT / "tests/data/format-2"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(FORMAT_2 / "laptop", tmp_path / "run")


@pytest.mark.parametrize("kind", ["jsonl", "csv", "fhir"])
def test_every_row_is_exported_as_it_was(run, tmp_path, kind):
    now = tmp_path / f"now.{kind}"
    assert ehrqa("export", run, "--format", kind, "-o", now).code == 0
    assert holds(parse(now), parse(FORMAT_2 / f"exports/laptop.{kind}"), in_order=kind != "fhir")


def test_status_and_the_page_read_it_also_after_a_forget(run, tmp_path):
    then = json.loads((FORMAT_2 / "exports/laptop.status").read_text())
    assert holds(Run(run).summary(), then, in_order=False)
    assert ehrqa("forget", run, "--patient", "ben").code == 0
    assert "3 of 3 cases" in ehrqa("report", run, "-o", tmp_path / "page.html").stdout


def test_its_features_can_still_be_weighed(run):
    case = next(case for case in RunFolder(run).cases("vote") if "losartan" in case.narrative)
    [found] = findings(case, load_settings(FORMAT_2 / "laptop.toml").select.chart)
    assert "50 mg" in found.sentences[found.probabilities.argmax()].text


def test_a_fitted_profile_keeps_its_fit_and_gains_room_for_json():
    settings = load_settings(FORMAT_2 / "cluster.toml")
    assert (settings.select.cut, settings.answer.max_tokens) == (0.2, 512)


@pytest.mark.parametrize("name", REMOVED)
def test_a_removed_setting_is_refused_with_its_upgrade_step(name):
    with pytest.raises(InputError, match=f"{name} was removed: leave it out"):
        load_settings("cluster", {name: 1})
