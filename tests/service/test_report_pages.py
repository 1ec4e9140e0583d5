"""The order of a report's cases, and its split into pages."""

import pytest

from ehrqa.reasons import Reason
from ehrqa.records import Route
from ehrqa.service import report as paging
from tests.service.pages import answered, embedded, report
from tests.support import make_case


def kept_ids(tmp_path, cases):
    report(tmp_path, list(cases))
    return ids_by_page(tmp_path)["page.html"]


def ids_by_page(tmp_path):
    return {
        file.name: [case["case_id"] for case in embedded(tmp_path, "cases", file.name)]
        for file in tmp_path.glob("*.html")
    }


def test_the_urgent_come_first_and_then_the_oldest_instant(tmp_path):
    cases = [
        make_case(case_id="urgent", route=Route.URGENT, asked_at="2025-03-02T00:00:00+00:00"),
        make_case(case_id="urgent, undated", route=Route.URGENT),
        make_case(case_id="tokyo", route=Route.NO_REPLY, asked_at="2025-03-01T17:00:00+09:00"),
        answered("london", asked_at="2025-03-01T09:00:00+00:00"),
        answered("boston", "replaced", asked_at="2025-03-01T05:00:00-05:00"),
        make_case(case_id="undated", failure=Reason.NO_NOTES),
    ]
    assert kept_ids(tmp_path, reversed(cases)) == [case.case_id for case in cases]


def test_of_undated_cases_the_doubtful_come_first(tmp_path):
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
    assert kept_ids(tmp_path, cases) == [case.case_id for case in reversed(cases)]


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
    monkeypatch.setattr(paging, "_SPOOL_IN_MEMORY", 1)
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
