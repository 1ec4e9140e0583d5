"""Editing, approving and rejecting on the page, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from ehrqa.outputs.reviews import seen_digest
from ehrqa.reasons import Reason
from ehrqa.records import AnswerSentence, Route
from tests.review import pages
from tests.review.pages import answered, press, save, sign, texts, write_reply
from tests.support import make_case

pytestmark = pytest.mark.slow
browser, profile, open_report = pages.browser, pages.profile, pages.open_report


def said(page, tmp_path):
    return {d.case_id: (d.outcome, d.text, d.route) for d in save(page, tmp_path / "review.json")}


def test_approving_needs_a_name_and_words_and_an_edit_takes_it_back(open_report, tmp_path):
    case = answered("a")
    page = open_report([case])
    page.click("#approve")
    expect(page.locator("#reviewer")).to_be_focused()
    expect(page.locator("#save")).to_be_disabled()
    sign(page, "  Nurse   A ")
    page.click("#approve")
    [first] = save(page, tmp_path / "first.json")
    assert (first.reviewer, first.outcome, first.text) == ("Nurse A", "approved", None)
    assert first.digest == seen_digest(case)

    write_reply(page, " \n")
    expect(page.locator("#approve")).to_be_disabled()
    page.fill("#reply", "It was held.\n")  # the draft's own words again
    [second] = save(page, tmp_path / "second.json")
    assert (second.outcome, second.text) == (None, None)
    assert second.at > first.at


def test_an_edit_has_no_verdict_and_the_draft_stays_beside_it(open_report, tmp_path):
    case = answered("a")
    case.answer.append(AnswerSentence(text="Take 5 mg.", citations=["2"], check="supported"))
    page = open_report([case], name="A")
    page.click("#edit")
    expect(page.locator("#reply")).to_have_value(case.answer_text)
    assert page.evaluate("document.getElementById('reply').spellcheck") is False
    for edited in ("Never Take 5 mg.", "Take 5 mg. twice", "Take 50 mg."):
        page.fill("#reply", f"It was held. {edited}")
        assert texts(page, ".claim:has(.verdict:visible) .text") == ["It was held."]
    assert texts(page, ".claim .text:visible") == ["It was held.", "Take 5 mg."]
    assert page.locator(".reply :is(.verdict, .chip)").count() == 0
    expect(page.locator(".editor")).to_contain_text("not checked")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#restore")
    assert said(page, tmp_path) == {"a": (None, "It was held. Take 50 mg.", None)}
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#restore")
    assert said(page, tmp_path) == {"a": (None, None, None)}


def test_an_inbox_by_keyboard_alone(open_report, tmp_path):
    cases = [answered("a"), answered("b"), answered("c"), answered("d")]
    cases += [make_case(case_id=name, route=Route.NO_REPLY) for name in ("thanks", "hello")]
    page = open_report(cases)
    press(page, "a", "Enter")  # asks for the name
    page.keyboard.type("jack\n")
    press(page, "a", "Enter", "Enter")
    press(page, "e", "Control+End")
    page.keyboard.type(" Ask Jax, ok/no.")
    press(page, "Escape", "a", "Enter", "Enter")
    press(page, "x", "Enter", "Enter")
    press(page, "a", "Enter", "u", "Enter", "j")
    press(page, "x", "Enter", "Enter")
    press(page, "e", "H", "i", "Tab", "Enter")
    press(page, "Escape", "Tab", "ArrowUp", "Escape")  # the route
    assert said(page, tmp_path) == {
        "a": ("approved", None, None),
        "b": ("approved", "It was held. Ask Jax, ok/no.", None),
        "c": ("rejected", None, None),
        "d": (None, None, None),
        "thanks": ("rejected", None, None),
        "hello": ("approved", "Hi", "administrative"),
    }
    assert texts(page, "#done") == ["5 of 6 done"]
    page.select_option("#progress", "todo")
    assert texts(page, ".item b") == ["d"]


def test_stray_keys_and_double_clicks_decide_nothing(open_report, tmp_path):
    page = open_report([answered(name) for name in "abc"], name="A")
    page.keyboard.type("a  x a")
    press(page, "j", "Enter", "k")
    expect(page.locator("#save")).to_be_disabled()
    page.dblclick("#approve")
    assert texts(page, "h2") == ["Message a"]
    page.dblclick("#onward")
    assert texts(page, "h2") == ["Message b"]
    assert list(said(page, tmp_path)) == ["a"]


def test_any_case_can_be_marked_urgent_and_then_stands_out(open_report, tmp_path):
    drafted = answered("drafted", route=Route.CLINICAL, asked_at="2025-03-01T09:00:00+00:00")
    page = open_report([drafted, make_case(case_id="failed", failure=Reason.NO_NOTES)], name="A")
    page.select_option("#route", "administrative")
    page.select_option("#route", "clinical")
    page.click("#next")
    page.select_option("#route", "urgent")
    expect(page.locator(".callout.bad").first).to_contain_text("Marked urgent by A")
    assert texts(page, ".item:has(.urgent) b") == ["failed"]
    assert said(page, tmp_path) == {"drafted": (None, None, None), "failed": (None, None, "urgent")}
    page.reload()
    assert texts(page, ".item b") == ["failed", "drafted"]


def test_letters_on_the_route_are_shortcuts_and_never_change_it(open_report, tmp_path):
    page = open_report([answered("a", route=Route.CLINICAL)], name="A")
    page.select_option("#route", "urgent")
    for key, focused in {"a": "#approve", "c": ".chip", "n": "#route", "A": "#route"}.items():
        page.focus("#route")
        press(page, key)
        expect(page.locator(focused).first).to_be_focused()
    assert said(page, tmp_path) == {"a": (None, None, "urgent")}


def test_line_breaks_alone_are_an_edit(open_report, tmp_path):
    page = open_report([answered("a")], name="A")
    write_reply(page, "It\nwas\n\nheld.")
    page.click("#approve")
    assert said(page, tmp_path) == {"a": ("approved", "It\nwas\n\nheld.", None)}
