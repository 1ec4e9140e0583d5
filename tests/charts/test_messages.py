"""The whole message, and only the message."""

import pytest

from ehrqa.charts.join import join_in_memory
from ehrqa.charts.messages import is_by_proxy, with_thread, without_history
from ehrqa.charts.survey import survey_input
from ehrqa.profiles import load_settings
from ehrqa.runs.manifest import finished_marks, message_marks
from tests.charts.building import write_ndjson
from tests.support import FAULTS, make_case


def cases_of(file):
    settings = load_settings("laptop")
    survey = survey_input(str(file), str(FAULTS / "files/quoted-thread/notes.csv"), settings, None)
    cases, _ = join_in_memory(list(survey.records()), [], lambda _: [], settings)
    return {case.case_id.removeprefix("Communication/"): case for case in cases}


def table(tmp_path, text):
    (tmp_path / "messages.csv").write_text(text)
    return cases_of(tmp_path / "messages.csv")


def message(name, text, sender="Patient/p", before=None, patient="p", **fields):
    return {
        "resourceType": "Communication",
        "id": name,
        "status": "completed",
        "sender": {"reference": sender},
        "subject": {"reference": f"Patient/{patient}"},
        "payload": [{"contentString": text}],
        "inResponseTo": [{"reference": f"Communication/{before}"}] if before else [],
    } | fields


def test_a_subject_line_is_part_of_the_message():
    first, second, third = cases_of(FAULTS / "files/subject-line/topic.ndjson").values()
    assert first.narrative.startswith("Crushing") and first.narrative.endswith("taking?")
    assert (first.route, second.route, third.route) == ("urgent", "urgent", None)
    assert third.labels == ["http://terminology.hl7.org/CodeSystem/v3-Confidentiality|R"]


def test_a_table_may_give_a_subject_and_a_priority(tmp_path):
    cases = table(
        tmp_path,
        "case_id,patient_id,Subject,Body,Priority\n"
        "1,p,Chest pain,Call me,\n2,p,,Call me,High\n3,p,,Call me,routine",
    )
    assert [case.urgent_reason for case in cases.values()] == [
        "chest pain",
        "the sender's priority",
        None,
    ]


@pytest.mark.parametrize("name", ["message", "Body", "MSG_TXT", "text", "question"])
def test_any_usual_column_is_routed(tmp_path, name):
    assert (
        table(tmp_path, f"case_id,patient_id,{name}\n1,p,I cannot breathe")["1"].route == "urgent"
    )


def test_a_row_that_fails_keeps_its_text_and_is_routed(tmp_path):
    case = cases_of(FAULTS / "files/comma-in-message/messages.csv")["c1"]
    assert (case.status, case.route) == ("failed", "urgent")
    assert "Help, I have crushing chest pain" in case.narrative
    case = table(
        tmp_path, "case_id,asked_at,question,note\n1,never,I cannot breathe,A.\n2,,Why?,A."
    )["1"]
    assert (case.status, case.route) == ("failed", "urgent")


def test_quoted_history_is_context():
    first, second = cases_of(FAULTS / "files/quoted-thread/messages.csv").values()
    assert (first.route, first.message) == (None, "Thanks. How much losartan should I take now?")
    assert second.message == "One more thing: was my potassium normal?"
    assert second.thread[0].endswith("How much losartan should I take?")


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("On 3/2/25 Clinic wrote:\n> Any pain?\nYes, in my chest.", "Yes, in my chest."),
        ("My fever:\n> 102 all night", "My fever:\n> 102 all night"),
        ("On 3/4 you wrote: call if worse. It is.", "On 3/4 you wrote: call if worse. It is."),
        ("Hi\nOn Jan 5 Dr Lee wrote:\nHow are you?\n\nI want to die.", "Hi\nI want to die."),
        ("Two things:\n> a refill\n> chest pain", "Two things:\n> a refill\n> chest pain"),
        ("> Nothing but a quotation", "> Nothing but a quotation"),
    ],
)
def test_the_senders_own_words_are_never_taken_for_history(text, own):
    assert without_history(text)[0] == own


def test_a_fhir_thread_has_the_clinics_replies_and_no_other_patients(tmp_path):
    cases = cases_of(
        write_ndjson(
            tmp_path / "m.ndjson",
            [
                message("c", "And the other?", before="b"),
                message("b", "Take one.", "Practitioner/d", "a"),
                message("a", "How much?"),
                message("d", "And mine?", "Patient/q", "b", "q"),
                message("void", "SECRET", status="entered-in-error"),
                message("e", "So?", before="void"),
                message("loop", "Again?", before="loop"),
            ],
        )
    )
    assert [cases[name].thread for name in "cade"] == [["How much?", "Take one."], [], [], []]


def test_a_tables_thread_is_in_the_order_of_time(tmp_path):
    cases = table(
        tmp_path,
        "case_id,patient_id,thread_id,asked_at,narrative\n"
        "2,p,t,2025-03-02,Second\n1,p,t,2025-03-01,First\n3,q,t,2025-03-03,Another",
    )
    assert [cases[name].thread for name in "123"] == [[], ["First"], []]


def test_a_follow_up_is_looked_up_with_its_thread():
    case = make_case(thread=["I take losartan and metformin. How much losartan?"])
    other = with_thread("and what about the other one?", case)
    assert "metformin" in other and "losartan" not in other
    assert with_thread("Is that my metformin?", case) == "Is that my metformin?"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This is Maya's mom. What was the test for?", True),
        ("Does dad still take the potassium pill?", True),
        ("My wife is worried about my dose.", False),
        ("Dr. Lee said her office would call. Can I drive?", False),
    ],
)
def test_wording_shows_a_proxy(text, expected):
    assert is_by_proxy(text) == expected


def test_the_same_id_at_another_time_is_a_new_message():
    done = make_case(patient_id="p", asked_at="2025-03-01T10:00:00+00:00")
    marks = set(finished_marks("salt", done))
    assert marks & set(message_marks("salt", done.but(asked_at="2025-03-01T04:00:00-06:00")))
    assert not marks & set(message_marks("salt", done.but(asked_at="2025-04-01T10:00:00+00:00")))
