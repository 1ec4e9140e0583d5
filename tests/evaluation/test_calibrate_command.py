import json
import tomllib

import pytest

from ehrqa.errors import InputError
from ehrqa.evaluation.calibration import calibrate
from ehrqa.inputs.archehr import LabelledCase
from ehrqa.profiles import load_settings
from tests.evaluation.test_calibration import LAPTOP, PAPER, invent, measure
from tests.support import ehrqa, write_run


def run_calibrate(folder, in_run, in_key, *options, settings=LAPTOP, out="p.toml", **manifest):
    write_run(folder / "run", [item.case for item in in_run], settings, **manifest)
    key = [
        {
            "case_id": item.case.case_id,
            "answers": [{"sentence_id": n, "relevance": label} for n, label in item.labels.items()],
        }
        for item in in_key
    ]
    (folder / "key.json").write_text(json.dumps(key))
    return ehrqa(
        "calibrate", folder / "run", "--key", folder / "key.json", "-o", folder / out, *options
    )


@pytest.mark.parametrize(
    ("signal", "votes", "chosen", "f1"),
    [
        ("score", False, "probability", 100),
        ("score", True, "thresholds", 100),
        ("paragraph", False, "context", 100),
        ("none", False, "everything", 40),
    ],
)
def test_the_simplest_rule_that_works_is_written(tmp_path, signal, votes, chosen, f1):
    cases, settings = invent(signal, votes=votes), PAPER if votes else LAPTOP
    report = json.loads(run_calibrate(tmp_path, cases, cases, "--json", settings=settings).stdout)
    assert (report["chosen"], report["baseline_f1"]) == (chosen, 40)
    assert report["expected_f1"] == pytest.approx(f1, abs=4)
    assert report["beats_baseline"] == (chosen != "everything")
    assert ("thresholds" in report["candidates"]) == votes
    assert measure(cases, load_settings(str(tmp_path / "p.toml")).select).f1 == f1


def test_it_says_when_nothing_beats_citing_everything(tmp_path):
    outcome = run_calibrate(tmp_path, invent("none"), invent("none"))
    assert "Nothing beats citing everything on these cases" in outcome.stdout


@pytest.mark.parametrize("recall", [None, 0.8])
def test_the_profile_holds_exactly_the_fitted_rule(tmp_path, recall):
    cases = invent("noisy")
    run_calibrate(tmp_path, cases, cases[::-1], *(["--target-recall", recall] if recall else []))
    fitted = calibrate(cases[::-1], LAPTOP, recall).select
    assert fitted.rule == "context"
    assert load_settings(str(tmp_path / "p.toml")).select == fitted


def test_the_profile_keeps_the_run_but_not_its_input_and_refuses_another_model(tmp_path):
    kept = {"seed": 7, "vote.samples": 20, "vote.context": True}
    own = {"input.exclude_types": ["psych"], "answer.align": "answers.json"}
    cases = invent("score", votes=True)
    outcome = run_calibrate(tmp_path, cases, cases, settings=load_settings("cluster", kept | own))
    path = tmp_path / "p.toml"
    written = load_settings(str(path))
    assert written == load_settings("cluster", kept).model_copy(update={"select": written.select})
    assert written.select.fitted.cases == sorted(item.case.content_digest for item in cases)
    assert tomllib.loads(path.read_text())["format_version"] == 3
    assert "leaves out input.exclude_types" in outcome.stderr
    assert "Secret" not in path.read_text() + outcome.stdout + outcome.stderr
    with pytest.raises(InputError, match="was fitted for meta-llama"):
        load_settings(str(path), {"classifier.model": "another/model"})


def test_only_cases_with_scores_and_labels_are_used(tmp_path):
    cases = invent("score", cases=12, votes=True)
    cases[5].case.failure, cases[5].case.sentences = "engine_error", []
    examples = {
        "settings": load_settings("cluster"),
        "example_cases": [cases[4].case.content_digest],
    }
    outcome = run_calibrate(tmp_path, cases[:10], cases[3:], "--json", **examples)
    report = json.loads(outcome.stdout)
    assert report["cases"] == 6
    assert report["left_out"] == {"failed": 1, "not_in_key": 3, "not_in_run": 2}
    assert "because they failed: 1" in outcome.stderr
    assert "inflates the estimate: 1" in outcome.stderr


def relabelled(labels):
    return [LabelledCase(item.case, labels) for item in invent("score", cases=6)]


@pytest.mark.parametrize(
    ("key", "options", "out", "message"),
    [
        (invent("score")[:4], [], "p.toml", "at least 5 labelled cases"),
        (invent("score")[6:], [], "p.toml", "labels no case of"),
        (relabelled({"0": "not-relevant"}), [], "p.toml", "no sentence of these cases essential"),
        (relabelled({"0": None}), [], "p.toml", "no relevance labels"),
        (relabelled({"99": "essential"}), [], "p.toml", "has no sentence 99"),
        (invent("score"), ["--target-recall", "90"], "p.toml", "such as 0.9"),
        (invent("score"), ["--target-recall", "nan"], "p.toml", "such as 0.9"),
        (invent("score"), [], "profile", "ends in .toml"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(tmp_path, key, options, out, message):
    outcome = run_calibrate(tmp_path, invent("score", cases=6), key, *options, out=out)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr
    assert not (tmp_path / out).exists()
