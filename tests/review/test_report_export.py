"""From the page in headless Chromium to the export."""

import pytest
from playwright.sync_api import expect

from ehrqa.reasons import Skip
from ehrqa.records import Alignment, AnswerSentence, Route, UnreadNote
from tests.review import pages
from tests.review.pages import answered, download_key, load, save, sign, texts, write_reply
from tests.support import FORMAT_1, ehrqa, read_rows

pytestmark = pytest.mark.slow
browser, profile, open_report = pages.browser, pages.profile, pages.open_report

HOSTILE = '</script><!--<b/id="injected">\'&amp;$script${style}\\u003c🩺' + "w" * 150


def approved_rows(run, tmp_path):
    review, rows = tmp_path / "review.json", tmp_path / "rows.jsonl"
    outcome = ehrqa("export", run, "--review", review, "--approved-only", "-o", rows)
    assert outcome.code == 0, outcome.stderr
    return read_rows(rows)


def hostile_case(text):
    fields = ("question", "narrative", "patient_id", "rewritten_question", "asked_at", "sender")
    case = answered(text, text=text, unanswered=[text], **dict.fromkeys(fields, text))
    first, second = case.sentences[:2]
    first.id = first.note_id = first.date = first.heading = first.before = first.after = text
    first.section, second.id, second.outdated_by = f"Plan {text}", "__proto__", text
    case.answer = [
        AnswerSentence(text=text, citations=[text], problem=text, date=text, heading=text)
    ]
    case.unread_notes = [UnreadNote(note_id=text, date=text, reason=Skip.SCANNED)]
    case.appended_citations = ["__proto__"]
    case.alignment = [Alignment(answer_id=text, citations=[])]
    return case


def test_markup_in_any_field_stays_text_fits_a_phone_and_reaches_the_export(open_report, tmp_path):
    text, reply = HOSTILE, f"=1+1\n</textarea>\u202e{HOSTILE}"
    urgent = answered("__proto__", route=Route.URGENT, urgent_words=text)
    page = open_report([hostile_case(text), urgent], name=text, run_id=text)
    assert texts(page, ".callout.bad blockquote") == [text]
    page.click("#reject")
    page.click("#onward")
    for selector in (
        "[aria-current] b",
        ".narrative",
        ".claim .text",
        ".claim .chip",
        ".cited .text",
    ):
        assert texts(page, selector) == [text]
    assert texts(page, ".note .context") == texts(page, ".asked") == [text, text]
    page.check("#labelling")
    page.check("#reviewed")
    assert list(download_key(page, tmp_path / "key.json")[text].labels) == [
        text,
        "__proto__",
        "3",
        "4",
    ]
    write_reply(page, reply)
    page.click("#approve")
    save(page, tmp_path / "review.json")

    page.evaluate("localStorage.clear()")
    page.reload()
    assert load(page, tmp_path / "review.json") == "Loaded 2 decisions."
    sign(page, "__proto__")
    page.click("#next")
    page.click("#edit")
    assert texts(page, ".others blockquote") == [reply]
    for width in (1440, 900, 320):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    page.get_by_text("Cited text").click()
    expect(page.locator("mark")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("#injected").count() == 0

    [row] = approved_rows(tmp_path / "run", tmp_path)
    assert (row["case_id"], row["reviewer"], row["answer"]) == (text, text, reply)
    assert [(s["verdict"], s["citations"]) for s in row["sentences"]] == [(None, [])]


@pytest.mark.parametrize("name", ["run", "charts"])
def test_a_released_run_can_be_reviewed(open_report, tmp_path, name):
    assert ehrqa("report", FORMAT_1 / name, "-o", tmp_path / "page.html").code == 0
    page = open_report(name="A")
    page.select_option("#status", "answered")
    page.locator(".claim .chip").first.click()
    expect(page.locator(".cited:focus")).to_be_in_viewport()
    draft = " ".join(texts(page, ".claim .words"))
    page.click("#approve")
    save(page, tmp_path / "review.json")
    [row] = approved_rows(FORMAT_1 / name, tmp_path)
    assert (row["answer"], row["decision"]) == (draft, "approved")
