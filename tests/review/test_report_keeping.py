"""Keeping work in the browser and in files, in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from ehrqa.outputs.reviews import seen_digest
from ehrqa.records import Route
from ehrqa.review import paging
from tests.review import pages
from tests.review.pages import answered, load, press, save, sign, texts, write_reply

pytestmark = pytest.mark.slow
browser, profile, open_report = pages.browser, pages.profile, pages.open_report


def decision(case, reviewer="B", at="2025-03-01T09:00:00Z", **fields):
    made = {"case_id": case.case_id, "digest": seen_digest(case), "reviewer": reviewer, "at": at}
    return made | fields


def write_review(tmp_path, decisions, **fields):
    review = {"ehrqa_review": 1, "run_id": "r", "decisions": decisions} | fields
    (tmp_path / "given.json").write_text(json.dumps(review))
    return tmp_path / "given.json"


def stored(page):
    return page.evaluate("JSON.stringify({...localStorage})")


def leaving_warns(page):
    warnings = []

    def accept(dialog):
        warnings.append(dialog.type)
        dialog.accept()

    page.on("dialog", accept)
    page.reload()
    page.remove_listener("dialog", accept)
    return warnings == ["beforeunload"]


def test_typing_survives_a_closed_tab_and_takes_the_name_given_later(open_report, tmp_path):
    page = open_report([answered("a", narrative="My knee hurts.")])
    press(page, "e", "Control+a", *"Rest")
    page.close()
    page = open_report()
    expect(page.locator("#reply")).to_have_value("Rest")
    assert not any(word in stored(page) for word in ("knee", "Warfarin", "held"))
    page.click("#save")
    expect(page.locator("#said")).to_contain_text("Enter your name")
    sign(page, "A")
    sign(page, "B")
    assert [(d.reviewer, d.text) for d in save(page, tmp_path / "r.json")] == [("A", "Rest")]
    assert not leaving_warns(page)
    expect(page.locator("#reviewer")).to_have_value("B")


def test_tabs_and_pages_share_one_review(open_report, tmp_path, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_CASES", 2)
    first, second = open_report([answered(name) for name in "abc"], name="A"), open_report()
    write_reply(first, "From the first tab.")
    expect(second.locator("#reply")).to_have_value("From the first tab.")
    second.click("#next")
    second.click("#reject")
    second.click("#pages a")
    expect(second.locator("#pages")).to_contain_text("Page 2 of 2")
    second.select_option("#route", "urgent")
    expect(first.locator("#raised")).to_have_text("Marked urgent on other pages: 1")
    first.click("#approve")
    assert {d.case_id: d.outcome or d.route for d in save(first, tmp_path / "r.json")} == {
        "a": "approved",
        "b": "rejected",
        "c": "urgent",
    }


def test_runs_are_kept_and_cleared_apart(open_report):
    write_reply(monday := open_report([answered("a")], run_id="mon", name="A"), "Monday")
    page = open_report([answered("a")], run_id="tue")
    expect(page.locator("#reply")).to_be_hidden()
    write_reply(page, "Tuesday")
    page.evaluate("localStorage.setItem('other', 'kept')")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#kept summary")
    page.click("#clear-run")
    expect(page.locator("#reply")).to_be_hidden()
    assert ("Monday" in stored(page), "Tuesday" in stored(page)) == (True, False)
    page.click("#clear-all")
    assert stored(page) == '{"other":"kept"}'
    expect(monday.locator("#reply")).to_have_value("It was held.")


def test_a_stored_approval_is_not_applied_after_a_rerun(open_report):
    page = open_report([answered("a")], run_id="r", name="A")
    write_reply(page, "My words.")
    page.click("#approve")
    page = open_report([answered("a", text="Warfarin was resumed.")], run_id="r")
    assert texts(page, "#done") == ["0 of 1 done"]
    expect(page.locator("#changed")).to_contain_text("1 message are not applied")
    expect(page.locator(".stale")).to_contain_text("My words.")
    page.get_by_text("Start from these words").click()
    page.click("#approve")
    assert texts(page, "#done") == ["1 of 1 done"]
    expect(page.locator("#changed")).to_be_hidden()


def test_storage_that_is_off_is_said_and_leaving_warns_until_a_save(open_report, profile, tmp_path):
    profile.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})"
    )
    page = open_report([answered("a")], name="A")
    expect(page.locator("#unstored")).to_be_visible()
    page.click("#approve")
    assert leaving_warns(page)
    sign(page, "A")
    page.click("#reject")
    assert [d.outcome for d in save(page, tmp_path / "r.json")] == ["rejected"]
    assert not leaving_warns(page)


def test_storage_that_fills_is_said_and_keeps_no_withdrawn_approval(open_report):
    page = open_report([answered("a")], name="A")
    page.click("#approve")
    page.evaluate("""() => {
        for (let size = 1 << 22, n = 0; size; )
            try { localStorage.setItem(n++, "x".repeat(size)) } catch { size >>= 1 }
    }""")
    expect(page.locator("#unstored")).to_be_hidden()
    write_reply(page, "A longer reply. " * 20)
    expect(page.locator("#unstored")).to_be_visible()
    assert leaving_warns(page)
    assert texts(page, "#done") == ["0 of 1 done"]


def test_loading_merges_and_loses_nothing(open_report, tmp_path):
    a, b, c = cases = [answered(name) for name in "abc"]
    page = open_report(cases, run_id="r", name="A")
    write_reply(page, "Newer.")
    page.click("#approve")
    given = [
        decision(a, "A", outcome="approved", text="Older."),
        decision(a, outcome="rejected"),
        decision(b, outcome="approved", at="2999-01-01T09:00:00+09:00"),
        decision(c, outcome="approved", digest="other"),
        decision(answered("elsewhere"), outcome="rejected"),
    ]
    assert load(page, write_review(tmp_path, given)) == (
        "Loaded 2 decisions. Passed over, as this browser has newer work: 1. "
        "Kept for messages that are not on this page: 1. "
        "Not applied, as the message, warnings, draft or evidence changed: 1. "
        "Reviewers disagree on 1 message."
    )
    expect(page.locator(".others")).to_contain_text("Rejected by B")
    assert texts(page, ".item .tags") == ["Reviewers disagree", "Approved", "Changed since review"]
    # B's clock ran ahead, and B can still take that approval back.
    sign(page, "B")
    press(page, "j", "u", "Enter")
    saved = {(d.case_id, d.reviewer): d for d in save(page, tmp_path / "r.json")}
    assert set(saved) == {("a", "A"), ("a", "B"), ("b", "B"), ("c", "B"), ("elsewhere", "B")}
    assert saved["a", "A"].text == "Newer."
    assert (saved["b", "B"].outcome, saved["b", "B"].at.year) == (None, 2999)


def test_an_alarm_that_another_took_back_can_be_confirmed(open_report, tmp_path):
    cases = [answered(name, route=Route.URGENT) for name in "ab"]
    page = open_report(cases, run_id="r", name="A")
    load(page, write_review(tmp_path, [decision(case, route="no_reply") for case in cases]))
    assert texts(page, ".was") == ["by another reviewer: No reply needed"]
    page.click("#approve")
    assert texts(page, ".callout.bad strong") == ["Urgent: read this now", "Reviewers disagree"]
    page.click("#next")
    page.select_option("#route", "clinical")
    page.select_option("#route", "urgent")
    assert texts(page, ".item .tags") == ["UrgentReviewers disagree"] * 2
    page.click("#previous")
    page.select_option("#route", "no_reply")
    assert texts(page, ".item .tags")[0] == "No reply neededApproved"


def test_a_saved_file_is_named_after_its_reviewer(open_report):
    page = open_report([answered("a")], run_id="r", name="Zoë / RN")
    page.click("#approve")
    with page.expect_download() as started:
        page.click("#save")
    assert started.value.suggested_filename == "review-r-Zoë-RN.json"


def test_a_wrong_file_is_refused_whole(open_report, tmp_path):
    case = answered("a")
    page, good = open_report([case], run_id="r"), decision(case, outcome="approved")
    assert "another run" in load(page, write_review(tmp_path, [good], run_id="other"))
    assert "newer ehrqa" in load(page, write_review(tmp_path, [good], ehrqa_review=2))
    faults = [{"at": "2025-03-01T09:00"}, {"reviewer": " "}, {"route": "constructor"}, {"text": 1}]
    for bad in [None, *(good | fault for fault in faults), good | {"labels": {"1": "yes"}}]:
        assert "number 2 is damaged" in load(page, write_review(tmp_path, [good, bad]))
    for text in ("{", "null", "[]"):
        (tmp_path / "given.json").write_text(text)
        assert "not a review" in load(page, tmp_path / "given.json")
    assert stored(page) == "{}"
