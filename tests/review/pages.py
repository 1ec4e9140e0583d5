"""Builders and the browser for the review page's tests."""

import json
import os
import shutil

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from ehrqa.inputs.archehr import read_key
from ehrqa.outputs.reviews import read_review
from ehrqa.records import AnswerSentence
from tests.support import ehrqa, make_case, write_run

OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def answered(case_id, check="supported", confidence=0.9, text="Warfarin was held.", **fields):
    """Selects sentences 1 and 2 of four, and cites 1."""
    case = make_case(text, "INR was 6.", "She ate.", "She slept.", case_id=case_id, **fields)
    for sentence in case.sentences:
        sentence.selected = sentence.id in "12"
        sentence.label = "essential" if sentence.selected else "not-relevant"
        sentence.score = sentence.confidence = confidence if sentence.selected else 0.01
    case.answer = [AnswerSentence(text="It was held.", citations=["1"], check=check)]
    return case


def write_key(path, labels_by_case):
    """Labels are one letter for each sentence, as in "ESNN"."""
    names = {"E": "essential", "S": "supplementary", "N": "not-relevant"}
    key = [
        {
            "case_id": case_id,
            "answers": [
                {"sentence_id": str(number), "relevance": names[letter]}
                for number, letter in enumerate(letters, 1)
            ],
        }
        for case_id, letters in labels_by_case.items()
    ]
    path.write_text(json.dumps(key))
    return path


def report(tmp_path, cases, *options, **run_fields):
    write_run(tmp_path / "run", cases, **run_fields)
    return ehrqa("report", tmp_path / "run", "-o", tmp_path / "page.html", *options)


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


def embedded(tmp_path, name, file="page.html"):
    page = BeautifulSoup((tmp_path / file).read_text(encoding="utf-8"), "html.parser")
    return json.loads(page.find(id=name).string)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no chromium on PATH; install it to test the review page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)


@pytest.fixture
def profile(browser, tmp_path):
    """Every test also shows that no tab raised an error, or asked for anything but a page."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 800}, offline=True, timezone_id="UTC"
    )
    context.set_default_timeout(15_000)
    problems, requests = [], set()
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("console", lambda message: problems.append(message.text))
    context.on("request", lambda request: requests.add(request.url))
    yield context
    context.close()
    assert problems == []
    assert requests and requests <= {file.as_uri() for file in tmp_path.glob("*.html")}


@pytest.fixture
def open_report(profile, tmp_path):
    """Writes the run and its page, and opens that in a new tab. With no cases, only opens it."""

    def open_page(cases=None, *options, name=None, **run_fields):
        if cases is not None:
            outcome = report(tmp_path, cases, *options, **run_fields)
            assert outcome.code == 0, outcome.stderr
        page = profile.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        if name:
            sign(page, name)
        return page

    return open_page


def sign(page, name):
    page.fill("#reviewer", name)
    page.keyboard.press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def write_reply(page, text):
    page.click("#edit")
    page.fill("#reply", text)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def _download(page, button, path):
    with page.expect_download() as started:
        page.click(button)
    started.value.save_as(path)
    return str(path)


def download_key(page, path):
    return read_key(_download(page, "#download", path))


def save(page, path):
    return read_review(_download(page, "#save", path)).decisions


def load(page, path):
    """Returns what the page says of it."""
    page.evaluate("document.getElementById('said').textContent = ''")
    page.set_input_files("#file", path)
    return page.locator("#said:not(:empty)").text_content()
