"""A reply to the patient, from replayed writers."""

import json

import pytest

from ehrqa.clinical.sensitive import SensitiveTerms
from ehrqa.errors import InputError
from ehrqa.outputs.rows import answer_row
from ehrqa.profiles import load_settings
from ehrqa.records import Case, Caveat, Sentence
from ehrqa.runs.materials import load_materials
from ehrqa.stages.steps import write_stage
from tests.standin import Scripted
from tests.support import ROOT

ASKS = ["How much losartan do I take?", "Also is my scan back?"]
GOOD = "You take 50 mg of losartan. |1|"


def reply(text, case=None, **settings):
    evidence = Sentence(
        id="1", text="- losartan 50 mg", heading="START", date="2025-02-25", selected=True
    )
    case = case or Case(
        case_id="1",
        narrative=" ".join(ASKS),
        asks=ASKS,
        asked_at="2025-03-20T09:00:00Z",
        sentences=[evidence],
        route="clinical",
    )
    engine = Scripted(text)
    materials = load_materials(load_settings("cluster", {"check.enabled": False} | settings), print)
    [done] = write_stage(materials, engine)([case])
    return answer_row(done, None), ["".join(request.prompt) for request in engine.requests]


def test_the_writer_sees_the_message_its_date_and_the_evidence_in_place():
    row, [prompt] = reply(GOOD)
    for part in ("Sent: 2025-03-20", f"2. {ASKS[1]}", "(2025-02-25) START: - losartan 50 mg |1|"):
        assert part in prompt
    assert (row["method"], row["unanswered"], row["warnings"]) == ("written", [], [])


@pytest.mark.parametrize(
    "line",
    [
        "OPEN: 2",
        "**Open:** question 2",
        "- OPEN 2.",
        "2. OPEN",
        "Question 2: OPEN",
        "The chart does not say if the scan is back. |1|",
        "Your chart does not say if the scan is back.",
        "I can't see a scan result.",
    ],
)
def test_a_question_is_left_open(line):
    row, _ = reply(f"{GOOD}\n{line}")
    assert (row["answer"], row["unanswered"]) == ("You take 50 mg of losartan.", ASKS[1:])


@pytest.mark.parametrize(
    "text",
    [
        "DECLINE",
        "OPEN: 1, 2",
        "OPEN",
        "DECLINE.\nNone of the excerpts answer. |1|",
        "Your chart does not say.",
        "<think>OK |1|</think>Decline.",
    ],
)
def test_the_writer_declines(text):
    row, _ = reply(text)
    assert (row["status"], row["route"], row["unanswered"]) == ("no_evidence", "clinical", ASKS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('URGENT: "my  SCAN back"', "my scan back"),
        ("URGENT: something that was never said", " ".join(ASKS)),
        (f"{GOOD}\nCall 911 now.", " ".join(ASKS)),
        (f"{GOOD}\nCall 911 now, even if it feels mild.", " ".join(ASKS)),
        (f"{GOOD}\nGo to the ER now; if you cannot drive call 911.", " ".join(ASKS)),
        ("Call 911 now. |1|", " ".join(ASKS)),
        ("Please go to the nearest emergency room.", " ".join(ASKS)),
    ],
)
def test_the_writer_raises_the_alarm(text, words):
    row, _ = reply(text)
    assert (row["route"], row["urgent_words"], row["status"]) == ("urgent", words, "no_evidence")


@pytest.mark.parametrize(
    ("line", "warnings"),
    [
        ("Call 911 if you faint.", ["text_dropped"]),
        ("Drink more water.", ["text_dropped"]),
        ("Thank you.", []),
    ],
)
def test_other_uncited_text_is_never_dropped_silently(line, warnings):
    row, _ = reply(f"{GOOD}\n{line}")
    assert (row["route"], row["warnings"], len(row["sentences"])) == ("clinical", warnings, 1)


@pytest.mark.parametrize(
    "line",
    [
        "URGENT: None",
        "URGENT: N/A",
        "OPEN: none",
        "There is nothing urgent here.",
        "Go ahead and take it for now.",
        "URGENT CARE saw you. |1|",
        "It was ordered. OPEN MRI is fine. |1|",
    ],
)
def test_an_ordinary_line_is_no_signal(line):
    row, _ = reply(f"{GOOD}\n{line}")
    assert (row["route"], row["status"], row["unanswered"]) == ("clinical", "answered", [])


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("I'm sorry to say that your biopsy shows melanoma.", True),
        ("I am sorry, but I cannot refill it, as it was stopped.", True),
        ("I'm sorry, but I can't give medical advice.", False),
        ("I apologize.", False),
        ("Your scan showed a nodule, but the notes do not say what it is.", False),
    ],
)
def test_a_cited_sentence_is_kept_or_its_loss_is_shown(line, kept):
    row, _ = reply(f"{line} |1|\n{GOOD}")
    assert (line in row["answer"], "text_dropped" in row["warnings"]) == (kept, not kept)


def test_a_sites_own_prompt_for_the_writer_stays_in_use(tmp_path):
    (tmp_path / "write.txt").write_text("Ours. $word_limit $question $evidence")
    assert reply(GOOD, prompts=str(tmp_path))[0]["method"] == "verbatim"


def test_a_capable_models_replies_reach_the_row():
    outcomes = []
    for line in (ROOT / "jobs/data/replies.jsonl").read_text("utf-8").splitlines():
        stored = json.loads(line)
        row, [prompt] = reply(stored["reply"], case := Case(**stored["case"]))
        assert ("a relative or carer\nSent" in prompt) == (Caveat.PROXY in case.warnings)
        assert "text_dropped" not in row["warnings"]
        outcomes.append(row["route"] or row["method"])
    assert [outcomes.count(one) for one in ("written", "urgent", None)] == [28, 4, 8]


@pytest.mark.parametrize(
    ("draft", "message", "expected"),
    [
        ("Biopsy shows invasive ductal carcinoma.", "Is it back?", True),
        ("It is cancer.", "Is it cancer?", True),
        ("Your cancer has not grown.", "How is my cancer?", False),
        ("Negative for malignancy.", "Is it back?", False),
        ("HIV negative.", "Is it back?", True),
        ("Continue Zoloft 50 mg.", "What do I take?", True),
        ("Dx: F10.20", "What is that code?", True),
        ("Take losartan 50 mg.", "I have depression. What do I take?", False),
    ],
)
def test_what_is_sensitive(draft, message, expected):
    assert SensitiveTerms.read().found_in(draft, message) == expected


def test_a_site_lists_its_own_sensitive_terms(tmp_path):
    (tmp_path / "ours.toml").write_text('always = ["losar*"]')
    own = {"answer.sensitive": str(tmp_path / "ours.toml")}
    assert reply(GOOD, **own)[0]["warnings"] == ["sensitive"]
    (tmp_path / "ours.toml").write_text("terms = 1")
    with pytest.raises(InputError, match="two lists"):
        reply(GOOD, **own)
