"""The newest order wins, and text that was copied forward is not new."""

from datetime import UTC, datetime

import pytest

from ehrqa.answer.quoting import quote_best
from ehrqa.answer.writing import add_caveats
from ehrqa.charts.join import join_in_memory
from ehrqa.evidence.following import follow_forward
from ehrqa.inputs.sources import Note, Question
from ehrqa.profiles import load_settings


def draft(notes, pick=0, message="How much?", **settings):
    """Selects one note's last sentence, and gives what is quoted for it."""
    chart = [
        Note(note_id=str(n), patient_id="p", text=text, date=datetime(2024, month, 1, tzinfo=UTC))
        for n, (month, text) in enumerate(notes)
    ]
    question = Question(case_id="1", patient_id="p", narrative=message)
    [case], _ = join_in_memory([question], [], lambda _: chart, load_settings("laptop", settings))
    chosen = [s for s in case.sentences if s.note_id == str(pick)][-1]
    chosen.selected, chosen.label = True, "essential"
    follow_forward(case)
    quote_best(case, 75)
    add_caveats(case, None)
    return [
        int(sentence.date[5:7]) if sentence.date else 1 for sentence in case.answer
    ], case.warnings


START, RAISE = (
    (1, "Start Synthroid 88 mcg daily."),
    (2, "Incr levothyroxine from 88 mcg to 100 mcg."),
)


@pytest.mark.parametrize(
    ("notes", "pick", "months"),
    [
        ([START], 0, [1]),
        ([START, (2, "Metformin was raised to 850 mg.")], 0, [1]),
        ([START, RAISE], 0, [2]),
        ([START, (2, "She takes levothyroxine 100 mcg.")], 0, [2]),
        ([START, RAISE, (3, "Medications:\n- Synthroid 88 mcg daily")], 2, [2]),
        ([START, (2, "STOP taking:\n- levothyroxine")], 0, [2]),
        ([START, (2, "Stop Synthroid."), (3, "Restart Synthroid 50 mcg.")], 1, [3]),
        ([START, (2, "If TSH is low, stop levothyroxine.")], 0, [1]),
        ([START, (2, "Do not stop levothyroxine.")], 0, [1]),
        ([(1, "Take ibuprofen for pain."), (2, "Started apixaban. Avoid NSAIDs.")], 0, [2]),
        ([(1, "Take ibuprofen if it hurts."), (2, "Avoid NSAIDs; call if bleeding.")], 0, [2]),
        ([(1, "Take ibuprofen for pain."), (2, "Start apixaban 5 mg twice daily.")], 0, [2]),
        ([(1, "Take ibuprofen for pain."), (2, "No relief from NSAIDs.")], 0, [1]),
        ([START, (2, "Stop Synthroid and call if dizzy.")], 0, [2]),
        ([START, (2, "Allergies: levothyroxine (hives)")], 0, [2]),
        ([START, (2, "Mother takes levothyroxine 25 mcg.")], 0, [1]),
        ([START, (2, "She accidentally took levothyroxine 200 mcg.")], 0, [1]),
        ([START, (2, "Will increase Synthroid to 100 mcg at next visit.")], 0, [1]),
        ([START, (2, "Do not take levothyroxine with calcium.")], 0, [1]),
        ([START, (2, "Avoid soy while on levothyroxine.")], 0, [1]),
        ([START, (2, "Hold Synthroid for 48 hours, then resume.")], 0, [1]),
        ([(1, "Hold warfarin."), (2, "Resume warfarin 5 mg."), (3, "Hold warfarin.")], 1, [3]),
        ([(1, "Seen. Walks daily."), (2, "Seen again. Walks daily.")], 1, [1]),
    ],
)
def test_what_is_quoted(notes, pick, months):
    assert draft(notes, pick) == (months, [])


def test_a_question_about_the_past_gets_both():
    assert draft([START, RAISE], message="What was I on before that?") == ([1, 2], [])


@pytest.mark.parametrize(
    "notes",
    [
        [(1, "She takes warfarin 5 mg."), (1, "She is on warfarin 2 mg.")],
        [START, RAISE, (3, "She takes levothyroxine 88 mcg.")],
        [START, RAISE, (3, "Plan:\n- Levothyroxine 88 mcg daily")],
    ],
)
def test_what_cannot_be_settled_is_shown_from_both_sides(notes):
    months, warnings = draft(notes, len(notes) - 1)
    assert (len(months), warnings) == (2, ["notes_disagree"])


def test_the_first_stage_keeps_the_order_that_overrules():
    filler = (3, " ".join(f"Walked {number} laps." for number in range(50)))
    settings = {"input.sentence_budget": 1}
    notes = [(1, "Warfarin 5 mg is for her valve."), (2, "Stop Coumadin."), filler]
    assert draft(notes, message="valve", **settings)[0] == [2]
