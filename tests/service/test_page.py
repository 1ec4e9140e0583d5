"""The page in real browsers, against a real service."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.service import pages
from tests.service.pages import answered, report, service, token_for, write_key
from tests.support import ehrqa

pytestmark = pytest.mark.slow
browser = pages.browser
MARKUP = "<img src=x onerror=alert(1)></script>"
LABS = "<table><tr><th>Test<th>Value<tr><td>Sodium<td>140<tr><td>K<td>4.1</table>"


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """A run whose budget keeps only some of the chart's notes."""
    folder = tmp_path_factory.mktemp("clinic")
    notes = [f"n{n},p,2024-01-{n:02},Visit,Walked {n} blocks. Sleeping well." for n in range(1, 26)]
    notes += [f"labs,p,2024-02-01,Labs,{LABS}", "plan,p,2025-03-01,Plan,Take losartan 50 mg daily."]
    (folder / "notes.csv").write_text("\n".join(["note_id,patient_id,date,type,text", *notes]))
    asked = [f"m{n},p,2025-03-0{n + 1},How much losartan do I take?" for n in range(1, 7)]
    asked += [f"help,p,2025-03-09,I cannot breathe {MARKUP}"]
    (folder / "asked.csv").write_text("\n".join(["case_id,patient_id,asked_at,narrative", *asked]))
    run = ["run", folder / "asked.csv", "--notes", folder / "notes.csv", "--out", folder / "run"]
    assert ehrqa(*run, "--set", "input.sentence_budget=8").code == 0
    tokens = {name: token_for(folder / "s.db", name) for name in ("Ann", "Bob")}
    with (
        (folder / "log").open("w") as log,
        service(folder / "s.db", "--add", folder / "run", stdout=log) as url,
    ):
        yield url, tokens
    assert "losartan" not in (folder / "log").read_text()


@pytest.fixture
def tab(browser):
    """Every test also shows that no page raised an error."""
    contexts, errors = [], []

    def opened(url, width=1440, height=800):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}))
        contexts[-1].on("weberror", lambda error: errors.append(str(error.error)))
        contexts[-1].on("dialog", lambda dialog: errors.append(dialog.message))
        (page := contexts[-1].new_page()).goto(url)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def nurse(clinic, tab):
    def signed_in(name, case_id=None, **size):
        page = tab(clinic[0], **size)
        page.fill("#token", clinic[1][name])
        page.keyboard.press("Enter")
        expect(page.locator("#title")).to_be_visible(timeout=30_000)
        if case_id:
            page.locator(".item", has=page.get_by_text(case_id, exact=True)).click()
            expect(page.locator("#title")).to_have_text(f"Message {case_id}")
        return page

    return signed_in


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # It then reaches only numeric addresses.
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as opened:
        opened.implicitly_wait(30)
        yield opened


def test_two_nurses_in_two_browsers_see_each_other(clinic, nurse, firefox):
    ann = nurse("Ann")
    expect(ann.locator("#counts")).to_contain_text("1 urgent left")
    expect(ann.locator(".words")).to_contain_text(MARKUP)
    firefox.get(clinic[0])
    WebDriverWait(firefox, 30).until(lambda _: firefox.find_element("id", "token").is_displayed())
    firefox.find_element("id", "token").send_keys(clinic[1]["Bob"])
    firefox.find_element("id", "enter").click()
    firefox.find_element("id", "reply").send_keys("Call 911 now.")
    expect(ann.locator("#state")).to_have_text("Bob has this message.", timeout=20_000)
    expect(ann.locator("#approve")).to_be_disabled()
    firefox.find_element("id", "approve").click()
    expect(ann.locator("#state")).to_have_text("Approved by Bob.", timeout=20_000)
    expect(ann.locator("#reply")).to_have_value("Call 911 now.")
    expect(ann.locator("#counts")).to_contain_text("0 urgent left")


def test_a_quotation_is_edited_checked_and_approved_with_one_click(nurse):
    page = nurse("Ann", "m1")
    expect(page.locator("#approve")).to_be_disabled()
    page.focus("#reject")
    page.keyboard.press("a")
    expect(page.locator("#title")).to_be_focused()
    page.fill("#reply", "Take losartan 500 mg daily.")
    place = page.locator("#approve").evaluate("button => button.offsetTop")
    expect(page.locator("#advice")).to_contain_text("You decide", timeout=90_000)
    assert page.locator("#approve").evaluate("button => button.offsetTop") == place
    page.click("#approve")
    expect(page.locator("#state")).to_have_text("Approved by you.")
    kept = page.evaluate(
        "JSON.stringify([localStorage, Object.keys(sessionStorage), document.cookie])"
    )
    assert json.loads(kept) == [{}, ["token"], ""]


def test_unfinished_edits_and_labels_outlast_the_tab_and_no_key_changes_them(nurse):
    page = nurse("Ann", "m2")
    page.check("#labelling")
    expect(page.locator("#counts")).to_contain_text("Calibration needs 5 patients")
    page.locator(".choice .supplementary").first.click()
    for key in ("ArrowRight", "n", "e"):
        page.keyboard.press(key)
    page.focus("#route")
    page.keyboard.press("ArrowDown")
    page.fill("#reply", "Half a thought")
    expect(page.locator("#state")).to_contain_text("You have this message")
    page.close()
    page = nurse("Ann", "m2")
    page.check("#labelling")
    expect(page.locator("#reply")).to_have_value("Half a thought")
    expect(page.locator("#route")).to_have_value("clinical")
    expect(page.locator(".choice .supplementary").first).to_have_attribute("aria-pressed", "true")


def test_the_whole_chart_opens_and_is_searched(nurse):
    page = nurse("Bob", "m3")
    expect(page.locator("#hits")).to_have_text("27 notes")
    expect(page.locator(".sentence.cited")).to_have_text("Take losartan 50 mg daily.")
    page.fill("#chart-search", "walked 13")
    expect(page.locator("mark")).to_have_text("Walked 13")
    page.keyboard.press("Escape")
    page.locator("summary", has_text="Labs").click()
    expect(page.locator(".text.table")).to_contain_text("Sodium")
    lines = page.locator(".text.table").inner_text().splitlines()
    assert len({line.index("|") for line in lines if "|" in line}) == 1


def test_escape_clears_the_search_with_its_filter(nurse):
    page = nurse("Bob")
    page.fill("#search", "m5")
    expect(page.locator(".item")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".item").nth(2)).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(390, 800), (870, 400), (1024, 768)])
def test_the_chart_is_wide_enough_on_small_screens(nurse, width, height):
    page = nurse("Bob", "m4", width=width, height=height)
    assert page.locator(".chart").bounding_box()["width"] > 0.9 * width
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_report_is_read_only_and_points_at_the_order_that_holds(tab, tmp_path):
    case = answered("1", text=MARKUP)
    case.sentences[0].outdated_by, case.sentences[1].outdated_by = "2", "4"
    report(tmp_path, [case], "--key", write_key(tmp_path / "key.json", {"1": "ENEN"}))
    page = tab((tmp_path / "page.html").as_uri())
    page.hover(".claim")
    expect(page.locator(".sentence.lit")).to_have_text(MARKUP)
    expect(page.locator(".chart button.tag").first).to_have_text("Out of date: see 4")
    expect(page.locator(".chart")).to_contain_text("Missed evidence")
    expect(page.locator("#scores")).to_contain_text("Cite everything")
    expect(page.locator("textarea")).to_have_count(0)
