"""Reading messages, drafts and charts on the page, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from ehrqa.charts.cases import with_surroundings
from ehrqa.reasons import Reason, Skip
from ehrqa.records import Alignment, AnswerSentence, Caveat, Route, UnreadNote
from ehrqa.review import paging
from tests.review import pages
from tests.review.pages import answered, chart, press, texts
from tests.support import make_case

pytestmark = pytest.mark.slow
browser, profile, open_report = pages.browser, pages.profile, pages.open_report


def test_pointing_or_focusing_lights_the_evidence_but_never_an_appended_citation(open_report):
    case = answered("1", appended_citations=["2"])
    case.answer.append(AnswerSentence(text="She was well.", citations=["3", "4"]))
    page = open_report([case])
    first, last = page.locator(".claim").all()
    first.focus()
    assert texts(page, ".lit .id") == ["1"]
    last.hover()
    assert texts(page, ".lit .id") == ["3", "4"]
    page.hover("h1")
    assert texts(page, ".lit .id") == ["1"]
    assert texts(page, ".claim .chip") == texts(page, ".cited .id") == ["1", "3", "4"]
    assert texts(page, ".callout.appended .chip") == texts(page, ".sentence:has(.appended) .id")
    assert texts(page, ".callout.appended .chip") == ["2"]
    expect(page.get_by_text("drafts for a clinician's review")).to_be_visible()


def test_each_outcome_is_named_and_looks_different_from_supported_text(open_report):
    case = answered("1", method="fallback", dropped_citations=2, shortened=True)
    case.rewritten_question = "Why was warfarin held?"
    case.alignment = [Alignment(answer_id="9", citations=["2"])]
    case.answer += [
        AnswerSentence(text="A.", citations=["2"], check="replaced", problem="wrong_citation"),
        AnswerSentence(text="B.", citations=["2"], check="verbatim"),
        AnswerSentence(text="C.", citations=["2"], check="unchecked"),
        AnswerSentence(text="D.", citations=["2"], check="unconfirmed", problem="not_stated"),
    ]
    page = open_report([case])
    assert texts(page, ".verdict") == [
        "Supported by its citations",
        "Failed the check: evidence quoted instead",
        "Quoted as a fallback",
        "Written, not checked",
        "Unconfirmed: compare it with the cited text",
    ]
    supported, *others = page.locator(".claim").evaluate_all(
        "claims => claims.map(claim => getComputedStyle(claim).borderLeftColor)"
    )
    assert supported not in others
    assert texts(page, ".problem") == [
        "In the first attempt: it cited the wrong sentence",
        "Possible problem: the note does not say all of it",
    ]
    assert texts(page, ".callout strong") == [
        "Quoted, not written",
        "Invented citations",
        "Shortened",
    ]
    assert texts(page, ".asked") == ["Why?", "Why was warfarin held?"]
    assert texts(page, ".aligned .chip") == ["2"]


def test_a_message_says_in_plain_words_when_it_came_and_why_it_has_no_draft(open_report):
    unread = [UnreadNote(note_id="n1", date=None, reason=Skip.BINARY_NOT_FOUND)]
    cases = {
        "needs a person": make_case(route=Route.URGENT, urgent_words="chest pain"),
        "did not reply": make_case(failure=Reason.ENGINE_ERROR, asked_at="2025-03-01T17:05+09:00"),
        "Nothing was found": make_case(
            warnings=list(Caveat), unread_notes=unread, unanswered=["When?"]
        ),
        "paperwork": make_case(route=Route.ADMINISTRATIVE),
        "ask for nothing": make_case(route=Route.NO_REPLY),
    }
    page = open_report(
        [c.model_copy(update={"case_id": str(n)}) for n, c in enumerate(cases.values())]
    )
    seen = []
    for reason in cases:
        expect(page.locator(".draft")).to_contain_text(reason)
        seen.append(page.inner_text("body"))
        press(page, "j")
    assert "chest pain" in seen[0]
    assert "Arrived 1 Mar 2025, 08:05 UTC" in seen[1]
    assert "n1 (undated): its text was not in the export" in seen[2]
    assert "Left open\nWhen?" in seen[2]
    assert not any(code in "".join(seen) for code in ("_", "undefined", "null"))


def test_search_and_filters(open_report):
    page = open_report(
        [
            answered("plain"),
            answered("wrapped", "replaced", text="Ménière's\n  DISEASE (a+b)."),
            make_case("Text.", case_id="empty"),
        ]
    )
    assert texts(page, ".item b") == ["empty", "wrapped", "plain"]
    page.select_option("#status", "answered")
    assert texts(page, ".item b") == ["wrapped", "plain"]
    page.select_option("#flag", "replaced")
    assert texts(page, ".item b") == ["wrapped"]
    page.select_option("#flag", "")
    page.fill("#search", "ménière's disease (a+b")
    assert (texts(page, ".item b"), texts(page, "h2")) == (["wrapped"], ["Message wrapped"])
    page.fill("#search", "absent")
    assert texts(page, "main") == ["No message matches."]


def test_a_citation_opens_its_note_between_the_text_around_it(open_report):
    case = chart()
    case.sentences[190].heading, case.sentences[190].outdated_by = "STOP taking", "50"
    case.sentences = with_surroundings(case.sentences, {"50", "120", "200", "203"})
    page = open_report([case])
    expect(page.locator(".cited")).to_be_in_viewport()
    assert texts(page, "details[open] .source") == ["2024-03-02Note n1"]
    assert texts(page, ".cited .heading") == ["STOP taking: "]
    # The long gap is marked, and the short one is given whole.
    assert texts(page, ".gap") == ["Text not shown"]
    note = page.inner_text(".note")
    places = [note.index(f"Finding number {n}.") for n in range(185, 200)]
    assert places == sorted(places)
    assert note.count("Finding number 191.") == 1
    page.click("details[open] .source")
    press(page, "c", "Enter")
    expect(page.locator(".cited")).to_be_focused()
    press(page, "Tab", "Enter")  # to the sentence that overrules it, in a closed note
    assert texts(page, ".sentence:focus .text") == ["Finding number 47."]
    press(page, "Escape")
    expect(page.locator(".chip")).to_be_focused()

    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_text("Cited text").click()
    excerpt = page.inner_text(".claim blockquote")
    for words in ("2024-03-02", "Plan", "number 189.", "STOP taking: Finding", "number 192."):
        assert words in excerpt
    page.click(".chip")
    expect(page.locator(".cited")).to_be_in_viewport()
    page.click(".back")
    expect(page.locator(".chip")).to_be_in_viewport()


def test_a_run_without_surroundings_counts_what_is_missing(open_report):
    page = open_report([chart()])
    assert texts(page, ".source time") == ["2024-03-01", "2024-03-02"]
    assert texts(page, ".gap") == ["2 sentences not shown", "7 sentences not shown"]
    assert texts(page, ".note h5") == ["Plan", "Plan"]
    expect(page.locator(".claim")).to_contain_text("(2024-03-02) Found.")


def test_a_huge_case_is_cut_to_its_evidence_and_cannot_be_labelled(open_report, monkeypatch):
    monkeypatch.setattr(paging, "MAX_CASE_BYTES", 5000)
    page = open_report([chart()])
    page.check("#labelling")
    assert texts(page, ".sentence .id") == list(map(str, range(197, 204)))
    expect(page.locator(".note")).to_contain_text("too long for the page")
    assert page.locator("main input").count() == 0
    expect(page.locator("#approve")).to_be_enabled()


def test_the_policy_allows_only_the_pages_own_script_and_style(open_report):
    page = open_report([])
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules.pop("script-src").startswith("'sha256-")
    assert rules.pop("style-src").startswith("'sha256-")
    assert rules == dict.fromkeys(["default-src", "base-uri", "form-action"], "'none'")
    assert texts(page, "main") == ["No message matches."]


def test_a_bounded_page_says_what_it_left_out(open_report):
    page = open_report([answered("1"), answered("2"), make_case("A.", case_id="3")], "--limit", 2)
    expect(page.locator("#bounded")).to_contain_text("first 2 of the run's 3 messages")
    expect(page.locator("#bounded")).to_contain_text("Left out: 1 drafted.")
