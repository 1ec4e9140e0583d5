"""What goes into the review page. test_report_browser.py covers how it behaves."""

import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.profiles import load_settings
from ehrqa.reasons import Reason
from ehrqa.records import AnswerSentence
from ehrqa.review.flags import flags_of
from ehrqa.review.selection import UNANSWERED_AHEAD, Selection, script_json
from tests.support import ehrqa, make_case, write_run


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


def embedded(tmp_path, name):
    page = BeautifulSoup((tmp_path / "page.html").read_text(encoding="utf-8"), "html.parser")
    return json.loads(page.find(id=name).string)


def kept_ids(cases, limit, **options):
    selection = Selection(limit, **options)
    for case in cases:
        selection.offer(case, {})
    return [json.loads(data)["case_id"] for data in selection.cases()]


def test_doubtful_cases_come_first():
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
    assert kept_ids(cases, 100) == [case.case_id for case in reversed(cases)]


@given(st.lists(st.tuples(st.sampled_from([0.1, 0.5, 0.9]), st.integers(1, 900))), st.data())
def test_a_bounded_selection_is_the_start_of_the_whole_ranking(shapes, data):
    cases = [answered(str(i), confidence=c, text="x" * size) for i, (c, size) in enumerate(shapes)]
    limit, max_bytes = data.draw(st.integers(1, 9)), 8_000
    whole = Selection(len(cases))
    for case in cases:
        whole.offer(case, {})
    fitting = whole.cases()[:limit]
    while sum(map(len, fitting)) > max_bytes:
        fitting.pop()
    assert kept_ids(cases, limit, max_bytes=max_bytes) == [
        json.loads(d)["case_id"] for d in fitting
    ]


def test_one_huge_case_does_not_crowd_out_the_rest():
    cases = [answered("1"), answered("huge", "replaced", text="x" * 9_000), answered("2")]
    assert kept_ids(cases, 10, max_bytes=8_000) == ["1", "2"]


def test_many_failures_leave_room_for_answers():
    failed = [make_case(case_id=str(i), failure=Reason.NO_NOTES) for i in range(500)]
    kept = kept_ids([*failed, answered("answer")], UNANSWERED_AHEAD + 5)
    assert kept == [*map(str, range(UNANSWERED_AHEAD + 4)), "answer"]


@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        ({"1": "essential", "2": "supplementary", "3": "supplementary"}, []),
        ({"2": "not-relevant"}, ["false_pick"]),
        ({"3": "essential"}, ["missed"]),
    ],
)
def test_misses_and_false_picks(labels, flags):
    assert flags_of(answered("1"), labels) == flags
    assert flags_of(answered("1", failure=Reason.ENGINE_ERROR), labels) == []


@given(st.lists(st.sampled_from([*'\\"\0\n\u2028é🩺', "</script>", "<!--", "u003c"])).map("".join))
def test_any_text_survives_and_cannot_end_its_script(text):
    assert b"<" not in script_json(text)
    assert json.loads(script_json(text)) == text


def test_scores_cover_the_cases_that_run_and_key_share_whatever_the_limit(tmp_path):
    failed = answered("b", failure=Reason.ENGINE_ERROR)
    cases = [answered("a"), failed, answered("c", appended_citations=["2"]), answered("unkeyed")]
    key = write_key(tmp_path / "key.json", {"a": "ESEN", "b": "ENNN", "c": "ESNN", "absent": "E"})
    assert report(tmp_path, cases, "--key", key, "--limit", 1).code == 0
    scores = embedded(tmp_path, "about")["scores"]
    assert (scores["cases"], scores["failed"], scores["seen"]) == (3, 1, 0)
    cited, selected, everything = scores["rows"]
    # Four sentences are essential; two of them are cited, among 3 cited, 4 selected and 12 in all.
    assert (cited["precision"], cited["recall"]) == pytest.approx((200 / 3, 50))
    assert [cited["f1"], selected["f1"], everything["f1"]] == pytest.approx([400 / 7, 50, 50])
    assert cited["macro_f1"] == pytest.approx(400 / 9)
    assert cited["lenient_f1"] == pytest.approx(600 / 9)


@pytest.mark.parametrize(("profile", "seen"), [("paper", 1), ("cluster", 2)])
def test_cases_whose_labels_shaped_the_run_are_counted(tmp_path, profile, seen):
    fitted, example, fresh = (answered(name, text=name) for name in "abc")
    report(
        tmp_path,
        [fitted, example, fresh],
        "--key",
        write_key(tmp_path / "key.json", dict.fromkeys("abc", "ENNN")),
        settings=load_settings(profile, {"select.fitted_on": [fitted.content_digest]}),
        example_cases=[example.content_digest],
    )
    assert embedded(tmp_path, "about")["scores"]["seen"] == seen


def test_the_terminal_gets_counts_and_no_patient_text(tmp_path):
    outcome = report(tmp_path, [answered("1"), answered("2", "replaced")], "--limit", 1)
    assert (outcome.code, outcome.stdout) == (0, f"{tmp_path / 'page.html'}: 1 of 2 cases\n")
    assert "raise --limit" in outcome.stderr
    assert "Warfarin" not in outcome.stderr
    assert [case["case_id"] for case in embedded(tmp_path, "cases")] == ["2"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"other": "E"}, "labels no case of this run"),
        ({"1": "EEEEE"}, "has no sentence 5"),
        ({"1": ""}, "no relevance labels"),
    ],
)
def test_a_wrong_key_is_refused_and_nothing_is_written(tmp_path, labels, message):
    outcome = report(tmp_path, [answered("1")], "--key", write_key(tmp_path / "key.json", labels))
    assert outcome.code == 2
    assert message in outcome.stderr
    assert not (tmp_path / "page.html").exists()


def test_a_slip_cannot_overwrite_the_key(tmp_path):
    write_run(tmp_path / "run", [answered("1")])
    key = write_key(tmp_path / "key.json", {"1": "ENNN"})
    outcome = ehrqa("report", tmp_path / "run", "-o", key)
    assert outcome.code == 2
    assert "ends in .html" in outcome.stderr
    assert json.loads(key.read_text())[0]["case_id"] == "1"


def test_an_unfinished_run_is_refused(tmp_path):
    write_run(tmp_path / "run", [answered("1")]).shard_file("answer", "00000").delete()
    outcome = ehrqa("report", tmp_path / "run", "-o", tmp_path / "page.html")
    assert outcome.code == 2
    assert "has not finished" in outcome.stderr
