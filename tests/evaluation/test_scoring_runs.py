"""Scoring a run folder."""

import pytest

from ehrqa.config import Fitted
from ehrqa.inputs.archehr import read_cases, read_key
from ehrqa.outputs.export import submission_row
from ehrqa.profiles import load_settings
from ehrqa.reasons import Reason
from ehrqa.records import Alignment, AnswerSentence, Case
from ehrqa.storage import Location
from tests.evaluation.test_scoring import KEY, RULES, XML, load, refusal, save, score, uninstall
from tests.support import write_run


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    uninstall(monkeypatch, "bert_score")


@pytest.fixture
def cases():
    """Each calls sentence 2 essential and sentence 3 supplementary, and quotes both."""
    cases = list(read_cases(Location.of(XML)))
    for case in cases:
        for sentence in case.sentences:
            sentence.label = {"2": "essential", "3": "supplementary"}.get(
                sentence.id, "not-relevant"
            )
            sentence.selected = sentence.label != "not-relevant"
        case.answer = [
            AnswerSentence(text=" ".join(s.text.split()), citations=[s.id]) for s in case.evidence
        ]
        case.rewritten_question = "Why was it done?"
        case.alignment = [Alignment(answer_id="1", citations=["2"])]
    return cases


def fail(case):
    case.failure, case.answer, case.alignment = Reason.ENGINE_ERROR, [], None
    for sentence in case.sentences:
        sentence.label, sentence.selected = None, False


@pytest.mark.parametrize("rules", RULES)
def test_a_run_scores_as_its_export(tmp_path, cases, rules):
    fail(cases[0])
    cases[1].answer = []
    write_run(tmp_path / "run", cases, load_settings("paper").model_copy(update={"seed": 7}))
    rows = save(tmp_path / "s.json", [submission_row(case, rules, 7) for case in cases])
    exported, _ = score(rows, "--rules", rules, "--data", XML)
    scores, notes = score(tmp_path / "run", "--rules", rules)
    assert scores.items() >= exported.items()
    assert (scores["cases"], scores["failed_cases"], scores["no_evidence_cases"]) == (6, 1, 1)
    assert "1 of the 6 scored cases failed (1)" in notes


def test_confusion_counts_leave_out_a_failure(tmp_path, cases):
    fail(cases[1])
    write_run(tmp_path, cases[:2] + cases[3:4])  # In the key: neessnen, failed, nseennsns.
    scores, _ = score(tmp_path)
    assert {name: n for name, n in scores.items() if "confusion" in name and n} == {
        "confusion_essential_as_essential": 1,
        "confusion_essential_as_supplementary": 2,
        "confusion_essential_as_not_relevant": 2,
        "confusion_supplementary_as_essential": 1,
        "confusion_supplementary_as_not_relevant": 4,
        "confusion_not_relevant_as_not_relevant": 7,
        "lenient_confusion_relevant_as_relevant": 4,
        "lenient_confusion_relevant_as_not_relevant": 6,
        "lenient_confusion_not_relevant_as_not_relevant": 7,
    }
    assert scores["confusion_not_relevant_as_essential"] == 0


def test_only_the_cases_in_common_are_scored(tmp_path, cases):
    write_run(tmp_path / "run", cases[:3])
    scores, notes = score(tmp_path / "run", key=save(tmp_path / "key.json", load(KEY)[2:]))
    assert (scores["cases"], scores["strict_micro_precision"]) == (1, 100)
    assert "1 of the run's 3 and of the key's 4" in notes


def test_another_set_s_key_is_refused(tmp_path, cases):
    write_run(tmp_path / "run", cases[:3])
    assert "none of its cases" in refusal(tmp_path / "run", key=save(tmp_path / "k", load(KEY)[3:]))
    shorter = load(KEY)
    shorter[1]["answers"].pop()
    assert "case 2, sentence 12" in refusal(tmp_path / "run", key=save(tmp_path / "k", shorter))
    cases[0].sentences.pop()
    write_run(tmp_path / "other", cases)
    assert "case 1, sentence 8" in refusal(tmp_path / "other")


def test_a_case_that_lost_its_text_counts_as_missed(tmp_path, cases):
    write_run(tmp_path, [Case(case_id="1", failure=Reason.TOO_LARGE), cases[2]])
    scores, _ = score(tmp_path)
    gold = sum(list(read_key(KEY)[one].labels.values()).count("essential") for one in "13")
    assert scores["strict_micro_recall"] == pytest.approx(100 * 2 / gold)


def test_an_answer_without_citations_is_scored_with_a_warning(tmp_path, cases):
    cases[0].answer = [AnswerSentence(text="It was held.", citations=[])]
    write_run(tmp_path, cases[:1])
    scores, notes = score(tmp_path)
    assert scores["strict_micro_f1"] == 0 and "official scorer refuses" in notes


@pytest.mark.parametrize(
    ("fitted", "examples", "shared", "warning"),
    [
        (2, 0, False, "selection was fitted on 2 of the 6 scored cases"),
        (0, 3, True, "examples came from 3 of the 6 scored cases, so these scores are too kind"),
        (0, 3, False, "examples came from 3 of the 6 scored cases. They were drawn leave-one-out"),
        (0, 0, True, None),
    ],
)
def test_cases_that_the_run_had_seen_are_flagged(
    tmp_path, cases, fitted, examples, shared, warning
):
    digests = ["another case", *(case.content_digest for case in cases)]
    paper = load_settings("paper")
    changes = {
        "select": paper.select.but(fitted=Fitted(cases=digests[: fitted + 1])),
        "examples": paper.examples.model_copy(update={"shared": shared}),
    }
    settings = paper.model_copy(update=changes)
    write_run(tmp_path, cases, settings, example_cases=digests[: examples + 1])
    _, notes = score(tmp_path, "--no-text-metrics")
    assert notes.count("Warning") == bool(warning)
    assert (warning or "") in notes
