"""What the releases of formats 1 and 2 stored opens whole."""

import json
import re
import shutil
import tomllib

import pyarrow.parquet as pq
import pytest

from ehrqa import Answerer, InputError, Run
from ehrqa.evidence.ranking import findings
from ehrqa.inputs.archehr import label_cases
from ehrqa.migration import REMOVED
from ehrqa.profiles import load_settings
from ehrqa.runs.folder import RunFolder
from tests.support import FORMAT_1, FORMAT_2, ROOT, ehrqa, holds, read_export

AS_IDENTIFIER = r'"type": "\1", "identifier": {"value": "\2"}'


@pytest.fixture
def copy(tmp_path):
    return lambda run: shutil.copytree(run, tmp_path / run.name)


@pytest.mark.parametrize(
    ("run", "then", "options"),
    [
        (FORMAT_1 / "run", FORMAT_1 / "answers.jsonl", []),
        *(
            (FORMAT_1 / "charts", FORMAT_1 / f"exports/charts.{kind}", [])
            for kind in [
                "jsonl",
                "csv",
                "parquet",
                "fhir",
                "archehr-2025",
                "archehr-2026-2",
                "archehr-2026-3",
            ]
        ),
        *(
            (FORMAT_2 / "laptop", FORMAT_2 / f"exports/laptop.{kind}", [])
            for kind in ("jsonl", "csv", "fhir")
        ),
        (FORMAT_2 / "nightly", FORMAT_2 / "exports/nightly.jsonl", []),
        (
            FORMAT_2 / "laptop",
            FORMAT_2 / "exports/reviewed.jsonl",
            ["--review", FORMAT_2 / "review.json"],
        ),
    ],
)
def test_every_row_is_exported_as_it_was(tmp_path, run, then, options):
    now, before = tmp_path / then.name, (run / "manifest.json").read_bytes()
    assert ehrqa("export", run, "--format", then.suffix[1:], "-o", now, *options).code == 0
    # A table's ids are identifiers now, and no longer pass for those of resources.
    renamed = re.sub(
        r'"reference": ?"(Patient|DocumentReference)/([^"]*)"',
        AS_IDENTIFIER,
        then.read_text(errors="ignore"),
    )
    (expected := tmp_path / f"expected{then.suffix}").write_text(renamed)
    expected = expected if then.suffix == ".fhir" else then
    assert holds(read_export(now), read_export(expected), in_order=then.suffix != ".fhir")
    assert (run / "manifest.json").read_bytes() == before


@pytest.mark.parametrize("run", [FORMAT_1 / "charts", FORMAT_2 / "laptop", FORMAT_2 / "nightly"])
def test_status_and_the_page_read_it(run, tmp_path):
    then = json.loads((run.parent / f"exports/{run.name}.status").read_text())
    assert holds(Run(run).summary(), then, in_order=False)
    assert (
        "{cases} of {cases} cases".format_map(then)
        in ehrqa("report", run, "-o", tmp_path / "page.html").stdout
    )


def test_an_interrupted_run_shows_how_far_it_came():
    summary = Run(FORMAT_1 / "interrupted").summary()
    assert (summary["state"], summary["phases"]["vote"]["cases"], summary["damaged"]) == (
        "stopped",
        3,
        {},
    )


@pytest.mark.parametrize(("option", "name"), [("--key", "key"), ("--review", "review")])
def test_a_key_and_a_review_score_as_they_did(option, name):
    labels = FORMAT_2 / f"{name}.json"
    now = ehrqa("score", FORMAT_2 / "laptop", option, labels, "--no-text-metrics", "--json").stdout
    assert json.loads(now) == json.loads((FORMAT_2 / f"exports/{name}.scores").read_text())


def test_a_run_of_format_1_has_the_id_that_format_2_gave_it():
    assert Run(FORMAT_1 / "run").summary()["run_id"] == "3171e1c95aafcb01"


def test_after_a_forget_an_older_release_refuses_the_folder(copy):
    run = copy(FORMAT_2 / "laptop")
    assert ehrqa("forget", run, "--patient", "ben").code == 0
    assert json.loads((run / "manifest.json").read_text())["format_version"] == 3
    assert Run(run).to_arrow()["patient_id"].to_pylist() == 3 * ["ada"]
    assert RunFolder(run).settings == RunFolder(FORMAT_2 / "laptop").settings


def test_a_newer_format_is_refused(copy):
    manifest = copy(FORMAT_1 / "run") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format_version": 1', '"format_version": 99'))
    assert "written by a newer ehrqa" in ehrqa("status", manifest.parent).stderr


def test_a_fitted_profile_keeps_every_weight():
    then = tomllib.loads((FORMAT_2 / "laptop.toml").read_text())["select"]
    now = load_settings(FORMAT_2 / "laptop.toml")
    assert now.select.fitted.model_dump() == {
        "classifier": then["fitted_for"],
        "cases": then["fitted_on"],
        "context": {"weights": then["weights"], "intercept": then["intercept"]},
        "needed": {name: then["chart"][name] for name in ("weights", "intercept")},
        "answered": {name: then["chart"][f"draft_{name}"] for name in ("weights", "intercept")},
    }
    assert (now.ranks_charts, now.chart.as_published) == (True, False)
    case = next(c for c in RunFolder(FORMAT_2 / "laptop").cases("vote") if "losar" in c.narrative)
    [found] = findings(case, now.select.fitted)
    assert "50 mg" in found.sentences[found.probabilities.argmax()].text


def test_a_fitted_profile_gains_room_for_json():
    settings = load_settings(FORMAT_2 / "cluster.toml")
    assert (settings.select.cut, settings.answer.max_tokens) == (0.2, 512)


def test_a_profile_of_format_1_selects_from_charts_by_its_own_weights():
    ran = RunFolder(FORMAT_1 / "run").settings.select
    assert load_settings(FORMAT_1 / "profile.toml").select == ran
    extending = load_settings(FORMAT_1 / "input/extends-laptop.toml")
    assert extending.select.fitted.context.weights == ran.fitted.context.weights | {"length": 1.0}
    assert not extending.ranks_charts


@pytest.mark.slow
def test_a_fitted_profile_selects_as_it_did():
    answerer = Answerer(FORMAT_1 / "profile.toml", {"input.as_of": "message"})
    notes, asked = (read_export(FORMAT_1 / f"input/{name}.csv") for name in ("notes", "questions"))
    for one, then in zip(asked[:4], read_export(FORMAT_1 / "exports/fitted.jsonl"), strict=False):
        own = [note for note in notes if note["patient_id"] == one["patient_id"]]
        now = answerer.ask(one["question"], own, one["case_id"], one["asked_at"])
        assert [s["text"] for s in now["evidence"]] == [s["text"] for s in then["evidence"]]


@pytest.mark.parametrize("name", REMOVED)
def test_a_removed_setting_is_refused_with_its_upgrade_step(name):
    with pytest.raises(InputError, match=f"{name} was removed: (leave it out|it is now)"):
        load_settings("cluster", {name: 1})
    assert f"`{name}`" in (ROOT / "CHANGELOG.md").read_text()


def test_a_model_file_takes_the_place_of_the_shipped_one(tmp_path):
    (tmp_path / "own.toml").write_text("[context]\nweights = { score = 1 }")
    own = load_settings("laptop", {"select.fitted": str(tmp_path / "own.toml")})
    assert (own.select.fitted.context.weights, own.ranks_charts) == ({"score": 1}, False)


def test_a_table_that_held_only_removed_settings_keeps_the_profiles_own(tmp_path):
    (own := tmp_path / "own.toml").write_text(
        'format_version = 2\nextends = "cluster"\ncheck.batch_size = 8\nchart.headings = false'
    )
    assert load_settings(own) == load_settings("cluster")


def test_only_a_run_of_format_1_may_have_a_shard_without_a_seal(copy):
    file = RunFolder(run := copy(FORMAT_2 / "nightly")).shard_files()[0].path
    table = pq.read_table(file)
    footer = {key: value for key, value in table.schema.metadata.items() if key != b"ehrqa.seal"}
    pq.write_table(table.replace_schema_metadata(footer), file)
    assert list(Run(run).summary()["damaged"].values()) == ["damaged"]


def test_a_key_without_digests_labels_the_sentences_of_format_1(copy, tmp_path):
    folder = RunFolder(copy(FORMAT_1 / "charts"))
    case = next(case for case in folder.cases("prepare") if case.sentences)
    labels = [{"sentence_id": case.sentences[0].id, "relevance": "essential"}]
    (key := tmp_path / "key.json").write_text(
        json.dumps([{"case_id": case.case_id, "answers": labels}])
    )
    folder.manifest.chain["prepare"] = "redone"
    resplit = case.but(sentences=[one.but(text="Other.") for one in case.sentences])
    assert label_cases([case], folder.read_key(str(key)))
    with pytest.raises(InputError):
        label_cases([resplit], folder.read_key(str(key)))
