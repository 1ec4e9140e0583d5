"""The order of a report's cases, and its split into pages."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.reasons import Reason
from ehrqa.records import Route
from ehrqa.review import page, paging
from ehrqa.review.paging import UNANSWERED_AHEAD, Queue
from tests.review.pages import answered, chart, embedded, report
from tests.support import make_case


def kept_ids(cases, limit=None):
    queue = Queue(io.BytesIO(), limit)
    for case in cases:
        queue.offer(case, {})
    heads = [head for page in queue.pages() for head in queue.sheet(page).heads]
    return [json.loads(head)["case_id"] for head in heads]


def ids_by_page(tmp_path):
    return {
        file.name: [case["case_id"] for case in embedded(tmp_path, "cases", file.name)]
        for file in tmp_path.glob("*.html")
    }


def test_the_urgent_come_first_and_then_the_oldest_instant():
    cases = [
        make_case(case_id="urgent", route=Route.URGENT, asked_at="2025-03-02T00:00:00+00:00"),
        make_case(case_id="urgent, undated", route=Route.URGENT),
        make_case(case_id="tokyo", route=Route.NO_REPLY, asked_at="2025-03-01T17:00:00+09:00"),
        answered("london", asked_at="2025-03-01T09:00:00+00:00"),
        answered("boston", "replaced", asked_at="2025-03-01T05:00:00-05:00"),
        make_case(case_id="undated", failure=Reason.NO_NOTES),
    ]
    assert kept_ids(reversed(cases)) == [case.case_id for case in cases]


def test_of_undated_cases_the_doubtful_come_first():
    cases = [
        answered("sure"),
        answered("weak", confidence=0.2),
        answered("moved", "moved"),
        answered("appended", appended_citations=["2"]),
        answered("replaced", "replaced"),
        answered("fallback", "verbatim", method="fallback"),
        make_case("Text.", case_id="empty"),
        make_case(case_id="failed", failure=Reason.NO_NOTES),
    ]
    assert kept_ids(cases) == [case.case_id for case in reversed(cases)]


@given(st.lists(st.sampled_from([0.1, 0.5, 0.9])), st.integers(1, 9))
def test_a_limit_keeps_the_start_of_the_whole_order(confidences, limit):
    cases = [answered(str(n), confidence=c) for n, c in enumerate(confidences)]
    assert kept_ids(cases, limit) == kept_ids(cases)[:limit]


def test_many_failures_leave_room_for_answers():
    failed = [make_case(case_id=str(i), failure=Reason.NO_NOTES) for i in range(500)]
    kept = kept_ids([*failed, answered("answer")], UNANSWERED_AHEAD + 5)
    assert kept == [*map(str, range(UNANSWERED_AHEAD + 4)), "answer"]


def test_every_case_is_on_one_page_and_the_urgent_on_the_first(tmp_path):
    cases = [make_case("A.", case_id=str(n)) for n in range(1001)]
    outcome = report(tmp_path, [*cases, make_case(case_id="urgent", route=Route.URGENT)])
    assert ids_by_page(tmp_path) == {
        "page.html": ["urgent", *map(str, range(999))],
        "page-2.html": ["999", "1000"],
    }
    assert outcome.stdout.endswith("page-2.html: 2 of 1,002 cases\n")
    assert outcome.stderr == ""


def test_size_splits_pages_and_the_spool_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_BYTES", 8000)
    monkeypatch.setattr(page, "_SPOOL_IN_MEMORY", 1)
    sizes = {"a": 3000, "b": 3000, "c": 3000, "huge": 9000, "d": 10}
    report(tmp_path, [answered(name, text=name[0] * size) for name, size in sizes.items()])
    pages = ids_by_page(tmp_path)
    assert [pages[f"page{n}.html"] for n in ("", "-2", "-3", "-4")] == [
        ["a", "b"],
        ["c"],
        ["huge"],
        ["d"],
    ]
    assert {file.name for file in tmp_path.iterdir()} == {"run", *pages}


def test_a_patients_messages_share_their_chart(tmp_path):
    report(tmp_path, [chart(str(n)) for n in range(5)])
    assert (tmp_path / "page.html").read_text().count("Finding number 7.") == 1


def test_a_smaller_report_removes_the_earlier_ones_further_pages_and_no_other(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(paging, "PAGE_CASES", 1)
    cases = [answered(name) for name in "abcd"]
    report(tmp_path, cases)
    (tmp_path / "page-5.html").write_bytes((tmp_path / "page.html").read_bytes())
    report(tmp_path, cases[2:])
    assert ids_by_page(tmp_path) == {"page.html": ["c"], "page-2.html": ["d"], "page-5.html": ["a"]}


@pytest.mark.parametrize("content", ["", "Somebody's own page"])
def test_a_further_page_overwrites_no_other_file(tmp_path, monkeypatch, content):
    monkeypatch.setattr(paging, "PAGE_CASES", 1)
    (tmp_path / "page-2.html").write_text(content)
    outcome = report(tmp_path, [answered("a"), answered("b")])
    assert (outcome.code, (tmp_path / "page-2.html").read_text()) == (2, content)
    assert "in the way of page 2" in outcome.stderr
    assert not (tmp_path / "page.html").exists()
