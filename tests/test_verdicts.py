"""An unconfirmed sentence from the checker to each export, the judge, and `ehrqa check`."""

import json
import math

import pyarrow.parquet as pq
import pytest

from ehrqa.answer.judging import CHOICES
from ehrqa.cli.drafts import print_draft
from ehrqa.engines.protocol import Reply
from ehrqa.evaluation import claims
from ehrqa.outputs.rows import answer_row
from ehrqa.profiles import load_settings, stored_settings
from ehrqa.reasons import Reason
from ehrqa.records import AnswerSentence
from ehrqa.review.flags import flags_of
from ehrqa.runs.materials import load_materials
from ehrqa.stages import steps
from tests.standin import Scripted
from tests.support import FORMAT_1, ehrqa, make_case, read_rows, sets, write_run
from tests.test_checker import WordModel
from tests.test_openai_engine import said, serve  # noqa: F401

DOUBTED = "Your fever resolved quickly."
DRAFT = f"You started cefpodoxime. |1|\n{DOUBTED} |2|"


@pytest.fixture(autouse=True)
def word_model(monkeypatch):
    monkeypatch.setattr(steps, "_load_entailment_model", lambda *_, **__: WordModel())
    monkeypatch.setattr(claims, "pin_checker", lambda settings: settings)


def weighs(*shares):
    return Reply(logprobs=list(map(math.log, shares)))


def answer(*replies, **settings):
    texts = "Started cefpodoxime.", "Fever resolved.", "Walking well."
    case = make_case(*texts, question="", narrative="Am I better, zqx?")
    for sentence in case.sentences:
        sentence.selected, sentence.label = True, "essential"
    case.sentences[1].heading, case.sentences[1].date = "Course", "2024-03-01"
    engine = Scripted(*replies)
    materials = load_materials(load_settings("cluster", settings), print)
    [case] = steps.write_stage(materials, engine)([case])
    assert not engine.replies
    return case, engine.requests


def outcomes(case):
    return [(s.check, s.verdict, s.problem) for s in case.answer]


def test_an_unconfirmed_sentence_stays_without_a_rewrite():
    case, _ = answer(DRAFT, **{"check.judge": False})
    assert (case.answer[1].text, case.answer[1].citations) == (DOUBTED, ["2"])
    assert outcomes(case) == [
        ("supported", "supported", None),
        ("unconfirmed", "unconfirmed", "not_stated"),
    ]


def test_strict_rewrites_it_and_asks_no_judge():
    case, requests = answer(DRAFT, DRAFT, **{"check.strict": True})
    assert outcomes(case)[1] == ("replaced", "supported", "not_stated")
    assert not any(request.choices for request in requests)


def test_the_judge_sees_one_sentence_and_only_what_it_cites():
    case, (_, request) = answer(DRAFT, weighs(0.9, 0.05, 0.05))
    prompt = "".join(request.prompt)
    assert prompt.endswith(f"- (2024-03-01) Course: Fever resolved.\n\nSentence: {DOUBTED}\nLabel:")
    assert not any(word in prompt for word in ("zqx", "cefpodoxime", "Walking"))
    assert (request.choices, request.one_pass) == (CHOICES, True)
    assert outcomes(case)[1] == ("supported", "supported", None)


@pytest.mark.parametrize(
    "reply",
    [
        weighs(0.6, 0.39, 0.01),
        weighs(0.01, 0.01, 0.98),
        weighs(1e-3, 1e-9, 1e-9),
        weighs(0.05, 0.005, 0.001),
        weighs(0.6, 0.01, 0.01),
        Reply(failure=Reason.ENGINE_ERROR),
    ],
)
def test_the_judges_doubt_or_failure_leaves_it_unconfirmed(reply):
    case, _ = answer(DRAFT, reply)
    assert (case.status, case.answer[1].verdict) == ("answered", "unconfirmed")


def test_the_judges_no_causes_one_rewrite():
    no = weighs(0.01, 0.98, 0.01)
    case, _ = answer(DRAFT, no, "You started cefpodoxime. |1|\nYour fever resolved. |2|")
    assert outcomes(case)[1] == ("rewritten", "supported", "judged_unsupported")

    case, _ = answer(DRAFT, no, DRAFT)
    assert outcomes(case)[1] == ("replaced", "supported", "judged_unsupported")

    case, _ = answer(DRAFT, no, "Your fever resolved soon. |2|", weighs(0.4, 0.3, 0.3))
    assert outcomes(case) == [("unconfirmed", "unconfirmed", "not_stated")]


def test_the_judge_does_not_vouch_for_a_yes_or_no():
    case, _ = answer(f"No, {DOUBTED.lower()} |2|", weighs(0.98, 0.01, 0.01))
    assert outcomes(case) == [("unconfirmed", "unconfirmed", "not_stated")]


def test_a_rewrite_that_only_corrects_the_citation_is_checked_again():
    no, yes = weighs(0.01, 0.98, 0.01), weighs(0.98, 0.01, 0.01)
    case, _ = answer(f"{DOUBTED} |3|", no, f"{DOUBTED} |2|", yes)
    assert (case.answer[0].text, case.answer[0].citations) == (DOUBTED, ["2"])
    assert outcomes(case) == [("rewritten", "supported", "judged_unsupported")]


def test_it_is_marked_wherever_it_is_shown(tmp_path, capsys):
    case, _ = answer(DRAFT, **{"check.judge": False})
    write_run(run := tmp_path / "run", [case])
    for kind in ("jsonl", "parquet", "csv", "fhir"):
        assert ehrqa("export", run, "--format", kind, "-o", tmp_path / kind).code == 0
    [row], [resource] = read_rows(tmp_path / "jsonl"), read_rows(tmp_path / "fhir")
    assert [sentence["verdict"] for sentence in row["sentences"]] == ["supported", "unconfirmed"]
    assert pq.read_table(tmp_path / "parquet").to_pylist() == [row]
    assert resource["note"] == [{"text": f"Unconfirmed: {DOUBTED}"}]
    parts = resource["payload"][0]["extension"][1]["extension"]
    assert {"url": "verdict", "valueCode": "unconfirmed"} in parts
    print_draft(answer_row(case, None))
    for text in (capsys.readouterr().out, (tmp_path / "csv").read_text("utf-8")):
        assert f"{DOUBTED} [2] (unconfirmed)" in text
    assert "1 unconfirmed sentences" in ehrqa("status", run).stdout
    assert "unconfirmed" in flags_of(case, {})


def test_an_older_run_gets_its_verdicts_and_keeps_its_checker():
    checks = ["verbatim", "supported", "moved", "rewritten", "replaced", "unchecked"]
    verdicts = [AnswerSentence(text="A.", citations=[], check=check).verdict for check in checks]
    assert verdicts == 5 * ["supported"] + [None]
    stored = json.loads((FORMAT_1 / "run/manifest.json").read_text())["settings"]
    for settings in (stored_settings(stored), load_settings(str(FORMAT_1 / "profile.toml"))):
        assert settings.check.strict
        assert settings.check.model == "cross-encoder/nli-deberta-v3-small"


@pytest.fixture
def check(tmp_path):
    def check(*rows, options=("--json",)):
        lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
        (tmp_path / "claims.jsonl").write_text("\n".join(lines))
        return ehrqa("check", tmp_path / "claims.jsonl", *options)

    return check


def printed(outcome):
    assert outcome.code == 0, outcome.stderr
    return [tuple(json.loads(line).values()) for line in outcome.stdout.splitlines()]


def test_check_prints_a_verdict_for_each_claim_in_order(check):
    rows = [
        {"claim": "Your fever resolved.", "evidence": ["Fever resolved."], "kind": "ignored"},
        {"claim": DOUBTED, "evidence": ["Fever resolved."], "question": None},
        "",
        {"claim": "Take 250 mg/mL.", "evidence": ["Take 250 mg/5 mL."]},
        {"claim": DOUBTED, "evidence": []},
    ]
    assert printed(check(*rows)) == [
        ("supported", None),
        ("unconfirmed", "not_stated"),
        ("rejected", "unit_mismatch"),
        ("rejected", "no_citation"),
    ]
    table = check(*rows, options=()).stdout
    assert "1 supported (25.0%), 1 unconfirmed (25.0%), 2 rejected (50.0%)" in table
    assert "fever" not in table


@pytest.mark.parametrize(
    ("row", "cure"),
    [
        ('{"claim": "zqx', "not a JSON object"),
        (["zqx"], "not a JSON object"),
        ({"evidence": ["zqx"]}, "`claim` must be"),
        ({"claim": " ", "evidence": ["zqx"]}, "`claim` must be"),
        ({"claim": "zqx", "evidence": "zqx"}, "`evidence` must be a list"),
        ({"claim": "zqx", "evidence": [{"zqx": 1}]}, "`evidence` must be a list"),
        ({"claim": "zqx", "evidence": [], "question": ["zqx"]}, "`question` must be"),
        ({"claim": "zqx", "evidence": ["zqx" * 40_000]}, "over 100,000 characters"),
    ],
)
def test_a_bad_row_is_refused_by_its_line_alone(check, row, cure):
    outcome = check({"claim": "A.", "evidence": ["A."]}, row)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert "line 2" in outcome.stderr
    assert cure in outcome.stderr
    assert "zqx" not in outcome.stderr


def test_a_sites_vocabulary_is_used_or_refused(check, tmp_path):
    row = {"claim": "You take Zorblex.", "evidence": ["Takes zorbastine."]}
    options = ["--json", *sets({"check.vocabulary": (file := tmp_path / "site.toml")})]
    assert "check.vocabulary" in check(row, options=options).stderr
    file.write_text("[drug]")
    assert check(row, options=options).code == 2
    file.write_text('[drugs]\nZorblex = ["zorbastine"]')
    assert printed(check(row, options=options)) == [("supported", None)]
    assert printed(check(row))[0][0] != "supported"


@pytest.mark.parametrize(
    ("response", "verdict"),
    [
        (said("yes", top={"yes": 0.95, "no": 0.04}), "supported"),
        (said("no", top={"no": 0.95, "yes": 0.04}), "rejected"),
        (said("yes", top={"yes": 0.5, "no": 0.45}), "unconfirmed"),
        (said("no"), "rejected"),
        (said("Well"), "unconfirmed"),
    ],
)
def test_a_writer_on_a_server_is_the_judge(check, serve, response, verdict):  # noqa: F811
    engine, _ = serve(lambda *_: response)
    url = engine._settings.base_url
    writer = {"writer.engine": "openai", "writer.model": "m", "writer.base_url": url}
    row = {"claim": DOUBTED, "evidence": ["Fever resolved."]}
    assert printed(check(row, options=["--json", *sets(writer)]))[0][0] == verdict
