"""The server profile and `evaluate`, on what real models said to the shipped inbox."""

import csv
import json

import pytest

from ehrqa import Answerer, Run
from jobs.measure.inboxes import DATA
from jobs.measure.record import completion, subject_of
from tests.engines.test_openai_engine import said, serve  # noqa: F401
from tests.support import ehrqa, read_export, read_rows

pytestmark = pytest.mark.slow
INBOX = DATA / "shipped/held-out"
MESSAGES = {row["case_id"]: row for row in read_export(INBOX / "questions.csv")}


@pytest.fixture
def replay(serve):  # noqa: F811
    """By each prompt's subject, so that the replies outlast a change of wording."""

    def start(model):
        rows = {row["subject"]: row for row in read_rows(DATA / f"recorded/{model}.jsonl")}

        def respond(body, _):
            row = rows.get(subject_of(body["messages"][0]["content"]))
            return (200, completion(row)) if row else said("?")

        engine, seen = serve(respond)
        return {"server": engine._settings.base_url.removesuffix("/v1"), "model": model}, seen

    return start


def ask(answerer, case_id):
    asked = MESSAGES[case_id]
    notes = [n for n in read_export(INBOX / "notes.csv") if n["patient_id"] == asked["patient_id"]]
    return answerer.ask(asked["narrative"], notes, case_id, asked["asked_at"])


def test_a_capable_models_replies_are_kept_in_at_most_four_requests(replay):
    server, seen = replay("capable")
    answerer, rows = Answerer(**server), {}
    for case_id in ("h-001", "h-003", "h-004", "h-009", "h-012", "h-038"):
        seen.clear()
        rows[case_id] = ask(answerer, case_id)
        assert 1 <= len(seen) <= 4
    assert (rows["h-001"]["status"], rows["h-001"]["evidence"]) == ("no_evidence", [])
    assert rows["h-004"]["route"] == "administrative"
    for case_id, words in {"h-003": "1.5", "h-009": "50 mg", "h-038": "cada 12 horas"}.items():
        row = rows[case_id]
        cited = {id_ for sentence in row["sentences"] for id_ in sentence["citations"]}
        assert words in row["answer"]
        assert {sentence["verdict"] for sentence in row["sentences"]} == {"supported"}
        assert {evidence["sentence_id"] for evidence in row["evidence"]} == cited


def test_a_small_models_votes_lead_to_a_checked_reply(replay):
    row = ask(Answerer("cluster", **replay("granite")[0]), "h-067")
    assert all(sum(evidence["votes"]) == 20 for evidence in row["evidence"])
    assert (row["method"], "not_judged" in row["warnings"]) == ("written", True)


def test_evaluate_runs_the_job_and_the_plain_prompt(replay, tmp_path):
    server, _ = replay("granite")
    (tmp_path / "notes.csv").write_bytes((INBOX / "notes.csv").read_bytes())
    expected = (INBOX / "expected.jsonl").read_text().splitlines()[:6]
    (tmp_path / "expected.jsonl").write_text("\n".join(expected))
    with (tmp_path / "questions.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, MESSAGES["h-001"])
        table.writeheader()
        table.writerows(list(MESSAGES.values())[:6])
    options = [f"--{name}={value}" for name, value in server.items()]
    command = ["evaluate", tmp_path, *options, "--out", tmp_path / "run"]

    outcome = ehrqa(*command, "--baseline", "--json")

    assert outcome.code == 0, outcome.stderr
    figures = json.loads(outcome.stdout)
    assert (figures["messages"], figures["failed"], figures["baseline_failed"]) == (6, 0, 0)
    assert figures["needed_facts_selected"] == 100
    assert 0 < figures["needed_facts_cited"] < 100
    assert 1 <= figures["requests_per_message"] <= 4  # An urgent message costs none.
    assert figures["baseline_requests_per_message"] == 1
    rows = {row["case_id"]: row for row in Run(tmp_path / "run").to_arrow().to_pylist()}
    # It wrote that a second shingles vaccine was missing, of which the chart says nothing.
    assert (rows["h-001"]["status"], rows["h-001"]["answer"]) == ("no_evidence", "")
    for row in rows.values():
        assert not row["sentences"] or "supported" in [s["verdict"] for s in row["sentences"]]
    assert "needed facts cited " in ehrqa(*command).stdout
