"""Builders and the browser for the review page's tests."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from ehrqa.records import AnswerSentence
from tests.support import ehrqa, make_case, serving, write_run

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


@contextmanager
def service(store, *options, **popen):
    """`ehrqa serve` in its own process. Gives its URL."""
    with serving(["ehrqa", "serve", store, *options, "--port"], **popen) as url:
        yield url


def token_for(store, name):
    return ehrqa("reviewer", store, name).stdout.split()[-1]
