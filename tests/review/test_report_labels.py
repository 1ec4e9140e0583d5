"""Labelling sentences on the page, in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from ehrqa.inputs.archehr import label_cases, read_key
from ehrqa.reasons import Reason
from ehrqa.runs.folder import RunFolder
from tests.review import pages
from tests.review.pages import (
    answered,
    chart,
    download_key,
    embedded,
    press,
    save,
    sign,
    texts,
    write_key,
)
from tests.support import ehrqa, make_case

pytestmark = pytest.mark.slow
browser, profile, open_report = pages.browser, pages.profile, pages.open_report


def test_a_failure_cannot_be_labelled(open_report):
    page = open_report([make_case("Text.", failure=Reason.ENGINE_ERROR)])
    page.check("#labelling")
    press(page, "r")
    assert page.locator("main input, .strength").count() == 0
    expect(page.locator("#download")).to_be_disabled()


def test_a_key_marks_errors_and_shows_scores_beside_the_baseline(open_report, tmp_path):
    key = write_key(tmp_path / "key.json", {"keyed": "ENEN"})
    page = open_report([answered("other"), answered("keyed")], "--key", key)
    assert texts(page, ".sentence:has(.false_pick) .id") == ["2"]
    assert texts(page, ".sentence:has(.missed) .id") == ["3"]
    assert texts(page, "#scores summary span") == [
        "Cited 66.7",
        "Selected 50.0",
        "Cite everything 66.7",
    ]
    page.click("#next")
    assert page.locator("main .missed, main .false_pick").count() == 0
    page.check("#reviewed")
    assert list(download_key(page, tmp_path / "new.json")) == ["other"]
    page.check("#keep-key")
    both = download_key(page, tmp_path / "both.json")
    assert list(both) == ["keyed", "other"]
    assert both["keyed"].labels == read_key(str(key))["keyed"].labels


def test_only_reviewed_cases_are_downloaded_with_every_sentence_labelled(open_report, tmp_path):
    page = open_report([answered("untouched"), answered("007"), answered("withdrawn"), chart()])
    assert page.locator(".choice").count() == 0
    page.check("#labelling")
    page.get_by_label("Label of sentence 6", exact=True).get_by_label("Essential").check()
    for case_id in ("withdrawn", "007"):
        page.locator(".item", has_text=case_id).click()
        page.get_by_label("Label of sentence 2").get_by_label("Supplementary").check()
    page.locator(".item", has_text="withdrawn").click()
    expect(page.locator(".changed :checked")).to_have_value("supplementary")
    page.uncheck("#reviewed")
    key = download_key(page, tmp_path / "key.json")
    pairs = label_cases(RunFolder(tmp_path / "run").cases(), key)
    labels = {pair.case.case_id: pair.labels for pair in pairs}
    assert list(labels) == ["007", "chart"]
    assert list(labels["007"].values()) == ["essential", "supplementary", *["not-relevant"] * 2]
    assert len(labels["chart"]) == 200
    assert [i for i, label in labels["chart"].items() if label == "essential"] == ["6", "200"]


def test_score_and_calibrate_accept_the_download_and_agree_with_the_page(open_report, tmp_path):
    cases = [answered(str(n), text=f"Dose {n}.", question=f"Why {n}?") for n in range(12)]
    for case in cases:
        for sentence in case.sentences:
            sentence.votes = [18, 0, 2] if sentence.selected else [0, 0, 20]
    page = open_report(cases)
    page.check("#labelling")
    assert texts(page, ".strength") == ["18 · 0 · 2"] * 2 + ["0 · 0 · 20"] * 2
    page.get_by_label("Label of sentence 3").get_by_label("Essential").check()
    for key in "jr" * 9:
        page.keyboard.press(key)
    run, key = tmp_path / "run", tmp_path / "key.json"
    download_key(page, key)

    fit = ehrqa("calibrate", run, "--key", key, "-o", tmp_path / "site.toml", "--json")
    assert fit.code == 0, fit.stderr
    assert json.loads(fit.stdout)["cases"] == 10
    score = ehrqa("score", run, "--key", key, "--no-text-metrics", "--json")
    assert score.code == 0, score.stderr
    # Ten cases cite one sentence each, and 21 are essential.
    assert json.loads(score.stdout)["strict_micro_f1"] == pytest.approx(2000 / 31)
    ehrqa("report", run, "--key", key, "-o", tmp_path / "page.html")
    assert embedded(tmp_path, "about")["scores"]["rows"][0]["f1"] == pytest.approx(2000 / 31)


def test_labels_by_keyboard_survive_a_slip_and_a_reload_and_are_saved(open_report, tmp_path):
    case = answered("a")
    page = open_report([case])
    page.check("#labelling")
    press(page, "c", "Enter", "Tab", "ArrowRight", "r", "r")
    page.reload()
    page.check("#labelling")
    page.get_by_label("Evidence only").check()
    assert texts(page, ".sentence:visible .id") == ["1", "2"]
    sign(page, "A")
    [decision] = save(page, tmp_path / "review.json")
    assert list(decision.labels.values()) == ["supplementary", "essential", *["not-relevant"] * 2]
    assert (decision.sentences_digest, decision.outcome) == (case.sentences_digest, None)

    # The draft and its evidence are the same, but a sentence that was labelled is not.
    case.sentences[3].text = "She woke."
    page = open_report([case])
    page.check("#labelling")
    expect(page.locator("#reviewed")).not_to_be_checked()
    expect(page.locator("#download")).to_be_disabled()
