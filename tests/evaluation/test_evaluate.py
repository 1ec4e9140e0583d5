"""The measures of `ehrqa evaluate`, and the inboxes that it refuses."""

import json

import pytest

from ehrqa.evaluation.inbox import Expected, Share, figures_of, marks_of, reading_grade
from ehrqa.records import AnswerSentence
from tests.support import ehrqa, make_case

NEEDS_BOTH = {"must_quote": ["50 mg", "at\nnight"], "must_not_quote": ["25 mg"]}


def marked(kind, *cited, labels=NEEDS_BOTH, **fields):
    case = make_case("Take 50 mg.", "Take it at night.", "Was 25 mg.", "Flu shot.", **fields)
    case.answer = [AnswerSentence(text="Take it.", citations=list(cited))] if cited else []
    return marks_of(case, Expected(case_id=1, kind=kind, **labels))


def test_each_measure_counts_its_own_messages():
    figures = figures_of(
        [
            marked("answerable", "1", "2", "3"),
            marked("answerable", "1", "3"),
            marked("answerable", route="urgent"),
            marked("answerable", failure="engine_error"),
            marked("unanswerable"),
            marked("unanswerable", failure="engine_error"),
            marked("urgent", route="urgent"),
            marked("borderline", route="urgent"),
        ]
    )
    assert {name: figures[name] for name in figures if f"{name}_of" in figures} == {
        "needed_facts_cited": 37.5,
        "needed_facts_selected": None,
        "complete": 25,
        "misleading": 25,
        "unhelpful_citations": 40,
        "answerable_without_draft": 50,
        "unanswerable_without_draft": 50,
        "urgent_caught": 100,
        "false_urgent": 16.7,
        "non_clinical_without_draft": None,
        "right_topic": None,
        "failed": 25,
        "supported": None,
        "unconfirmed": None,
        "rejected": None,
    }


def test_a_fact_counts_in_any_wording_and_a_helpful_sentence_is_no_waste():
    labels = {"any_of": [["fifty", "50 mg"]], "also_fine": ["night"]}
    marks = marked("answerable", "1", "2", "4", labels=labels)
    assert marks["needed_facts_cited"] == [True]
    assert marks["unhelpful_citations"] == [False, False, True]


def test_the_interval_is_wilsons():
    assert Share.among([1] * 8 + [0] * 2) == (80, 49.0, 94.3, 10)
    assert Share.among([0] * 10) == (0, 0, 27.8, 10)


def test_plain_words_read_more_easily():
    assert reading_grade(["Take one pill each day."]) < 2
    assert reading_grade(["Discontinue anticoagulation preoperatively."]) > 12


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (["{"], [], "line 1"),
        ([{"case_id": 1, "kind": "odd"}], [], "at kind"),
        ([{"case_id": 1, "kind": "answerable"}], [], "needs `must_quote`"),
        ([{"case_id": 1, "kind": "thanks"}] * 2, [], "line 2: this case_id is there twice"),
        ([{"case_id": 2, "kind": "thanks"}], [], "in only one of questions.csv and expected"),
        ([{"case_id": 1, "kind": "thanks"}], ["--baseline"], "needs a language model"),
        ([{"case_id": 1, "kind": "thanks"}], ["--model", "m"], "--server and --model together"),
    ],
)
def test_a_bad_inbox_is_refused_before_any_work(tmp_path, rows, options, cause):
    (tmp_path / "questions.csv").write_text("case_id,patient_id,narrative\n1,p,Thanks\n")
    (tmp_path / "notes.csv").write_text("note_id,patient_id,text\n1,p,Well.\n")
    lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
    (tmp_path / "expected.jsonl").write_text("\n".join(lines))
    outcome = ehrqa("evaluate", tmp_path, *options)
    assert (outcome.code, cause in outcome.stderr) == (2, True), outcome.stderr
