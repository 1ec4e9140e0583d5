"""The review page in headless Chromium."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ehrqa.inputs.key import label_cases, read_key
from ehrqa.reasons import CURES, Reason
from ehrqa.records import Alignment, AnswerSentence
from ehrqa.runs.folder import RunFolder
from tests.support import ehrqa, make_case
from tests.test_report import answered, embedded, report, write_key

pytestmark = pytest.mark.slow

OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no chromium on PATH; install it to test the review page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)


@pytest.fixture
def open_report(browser, tmp_path):
    """Every test also shows that the page raised no error and asked for nothing but itself."""
    context = browser.new_context(viewport={"width": 1440, "height": 800}, offline=True)
    page, problems, requests = context.new_page(), [], set()
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: requests.add(request.url))
    address = (tmp_path / "page.html").as_uri()

    def open_page(cases, *options):
        outcome = report(tmp_path, cases, *options)
        assert outcome.code == 0, outcome.stderr
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert (problems, requests) == ([], {address})


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def download(page, path):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as(path)
    return read_key(str(path))


def chart(case_id="chart"):
    """Two notes of 100 sentences each, numbered 3 to 102 and 110 to 209 in their chart."""
    case = make_case(*(f"Finding number {n}." for n in range(200)), case_id=case_id, patient_id="7")
    for index, sentence in enumerate(case.sentences):
        note = index // 100
        sentence.id, sentence.note_id = str(index + (10 if note else 3)), f"n{note}"
        sentence.date, sentence.section, sentence.paragraph = f"2024-03-0{note + 1}", "Plan", note
        sentence.selected = index == 190
        sentence.label = "essential" if sentence.selected else "not-relevant"
    case.answer = [AnswerSentence(text="Found.", citations=["200"], date="2024-03-02")]
    return case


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
    case.sentences[0].votes = [17, 2, 1]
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
        "Problem found: wrong citation",
        "Possible problem: not stated",
    ]
    assert texts(page, ".callout strong") == ["Fallback", "Invented citations", "Shortened"]
    assert texts(page, ".strength") == ["17 · 2 · 1", "0.90", "0.01", "0.01"]
    assert texts(page, ".asked") == ["Why was warfarin held?", "Why?"]
    assert texts(page, ".aligned .chip") == ["2"]


def test_a_failure_is_explained_and_cannot_be_labelled(open_report):
    page = open_report([make_case("Text.", failure=Reason.ENGINE_ERROR)])
    expect(page.locator(".callout.bad")).to_contain_text(CURES[Reason.ENGINE_ERROR])
    page.keyboard.press("r")
    assert page.locator("main input, .strength").count() == 0
    expect(page.locator("#download")).to_be_disabled()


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
    assert (texts(page, ".item b"), texts(page, "h2")) == (["wrapped"], ["Case wrapped"])
    page.fill("#search", "absent")
    assert texts(page, "main") == ["No case matches."]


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
    assert list(download(page, tmp_path / "new.json")) == ["other"]
    page.check("#keep-key")
    both = download(page, tmp_path / "both.json")
    assert list(both) == ["keyed", "other"]
    assert both["keyed"].labels == read_key(str(key))["keyed"].labels


def test_only_reviewed_cases_are_downloaded_with_every_sentence_labelled(open_report, tmp_path):
    page = open_report([answered("untouched"), answered("007"), answered("withdrawn"), chart()])
    page.get_by_label("Label of sentence 6", exact=True).get_by_label("Essential").check()
    for case_id in ("withdrawn", "007"):
        page.locator(".item", has_text=case_id).click()
        page.get_by_label("Label of sentence 2").get_by_label("Supplementary").check()
    page.locator(".item", has_text="withdrawn").click()
    expect(page.locator(".changed :checked")).to_have_value("supplementary")
    page.uncheck("#reviewed")
    key = download(page, tmp_path / "key.json")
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
    page.get_by_label("Label of sentence 3").get_by_label("Essential").check()
    for key in "jr" * 9:
        page.keyboard.press(key)
    run, key = tmp_path / "run", tmp_path / "key.json"
    download(page, key)

    fit = ehrqa("calibrate", run, "--key", key, "-o", tmp_path / "site.toml", "--json")
    assert fit.code == 0, fit.stderr
    assert json.loads(fit.stdout)["cases"] == 10
    score = ehrqa("score", run, "--key", key, "--no-text-metrics", "--json")
    assert score.code == 0, score.stderr
    # Ten cases cite one sentence each, and 21 are essential.
    assert json.loads(score.stdout)["strict_micro_f1"] == pytest.approx(2000 / 31)
    ehrqa("report", run, "--key", key, "-o", tmp_path / "page.html")
    assert embedded(tmp_path, "about")["scores"]["rows"][0]["f1"] == pytest.approx(2000 / 31)


def test_leaving_warns_until_the_key_is_downloaded_and_nothing_is_stored(open_report, tmp_path):
    page, warnings = open_report([answered("1")]), []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.get_by_label("Label of sentence 3").get_by_label("Essential").check()
    page.reload()
    assert warnings == ["beforeunload"]
    assert texts(page, "#progress") == ["0 reviewed"]
    page.check("#reviewed")
    assert download(page, tmp_path / "key.json")["1"].labels["3"] == "not-relevant"
    page.reload()
    assert warnings == ["beforeunload"]
    page.get_by_label("Label of sentence 3").get_by_label("Essential").check()
    page.uncheck("#reviewed")
    page.reload()
    assert warnings == ["beforeunload"] * 2
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"


def test_a_review_by_keyboard_alone(open_report, tmp_path):
    page = open_report([answered("a"), answered("b"), answered("c")])

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("/", "j", "k")  # typed, as the search box has the focus
    expect(page.locator("#search")).to_have_value("jk")
    press("Backspace", "Backspace", "Tab", "Tab", "Tab", "ArrowDown")
    assert texts(page, "h2") == ["Case b"]
    press("Tab", "Tab", "Tab", "Tab")  # the tick, Previous, Next, the answer's first sentence
    assert texts(page, ".lit .id") == ["1"]
    press("Tab", "Enter", "Tab", "ArrowRight", "j", "r", "k", "k")
    assert texts(page, "h2") == ["Case a"]
    key = download(page, tmp_path / "key.json")
    assert {case_id: entry.labels["1"] for case_id, entry in key.items()} == {
        "b": "supplementary",
        "c": "essential",
    }


def test_a_chart_shows_its_notes_and_gaps_and_scrolls_to_the_evidence(open_report):
    page = open_report([chart()])
    assert texts(page, ".source time") == ["2024-03-01", "2024-03-02"]
    assert texts(page, ".gap") == ["2 sentences not shown", "7 sentences not shown"]
    assert texts(page, ".note h5") == ["Plan", "Plan"]
    expect(page.locator(".claim")).to_contain_text("(2024-03-02) Found.")
    expect(page.locator(".cited")).not_to_be_in_viewport()
    page.hover(".claim")
    expect(page.locator(".lit")).to_be_in_viewport()
    page.get_by_label("Evidence only").check()
    assert texts(page, ".sentence:visible .id") == ["200"]


def test_markup_in_any_field_stays_text_and_fits_a_phone(open_report, tmp_path):
    text = '</script><!--<b/id="injected">\'&amp;$script${style}' + "w" * 150
    case = answered(text, text=text, question=text, narrative=text, patient_id=text)
    first = case.sentences[0]
    first.id = first.note_id = first.date = text
    first.section, case.sentences[1].id = f"Plan {text}", "__proto__"
    case.answer = [AnswerSentence(text=text, citations=[text], problem=text, date=text)]
    page = open_report([case])
    assert page.locator("#injected").count() == 0
    for selector in (".item b", ".asked", ".narrative", ".claim .text", ".chip", ".cited .text"):
        assert texts(page, selector) == [text]
    for width in (1440, 1000, 360):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    page.get_by_text("Cited text").click()
    expect(page.locator("blockquote")).to_be_visible()
    page.check("#reviewed")
    assert list(download(page, tmp_path / "key.json")[text].labels) == [text, "__proto__", "3", "4"]


def test_the_policy_allows_only_the_pages_own_script_and_style(open_report):
    page = open_report([])
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules.pop("script-src").startswith("'sha256-")
    assert rules.pop("style-src").startswith("'sha256-")
    assert rules == dict.fromkeys(["default-src", "base-uri", "form-action"], "'none'")
    assert texts(page, "main") == ["No case matches."]


def test_a_bounded_page_says_what_it_left_out(open_report):
    page = open_report([answered("1"), answered("2"), make_case("A.", case_id="3")], "--limit", 2)
    expect(page.locator("#bounded")).to_contain_text("holds 2 of the run's 3 cases")
    expect(page.locator("#bounded")).to_contain_text("Left out: 1 answered.")
