import pytest
from fhir.resources.R4B.communication import Communication

from ehrqa.charts.cases import CaseBuilder
from ehrqa.inputs.tables.readers import read_question_table
from ehrqa.outputs.fhir import communication
from ehrqa.profiles import load_settings
from ehrqa.reasons import Reason
from ehrqa.records import AnswerSentence, Case, Sentence
from ehrqa.storage import Location


def answered(note_id="DiagnosticReport/r1", **fields):
    sentences = [
        Sentence(id="1", text="Took\x0c5 mg.", note_id=note_id, date="2024-03-05", start=0, end=10),
        Sentence(id="2", text="Not cited.", note_id="other", start=0, end=10),
    ]
    answer = [AnswerSentence(text="You took 5 mg.", citations=["1"], check="supported")]
    return Case(**{"case_id": "7", "sentences": sentences, "answer": answer} | fields)


def valid(case):
    resource = communication(case)
    Communication.model_validate(resource)
    return resource


def test_a_draft_points_to_its_patient_message_and_cited_notes():
    draft = valid(answered(case_id="Communication/m", patient_id="007"))
    assert draft["status"] == "preparation"
    assert draft["subject"] == {"reference": "Patient/007"}
    assert draft["inResponseTo"] == [{"reference": "Communication/m"}]
    assert draft["about"] == [{"reference": "DiagnosticReport/r1"}]
    (payload,) = draft["payload"]
    assert payload["contentString"] == "You took 5 mg."
    assert payload["extension"][0]["extension"][2]["extension"] == [
        {"url": "sentenceId", "valueString": "1"},
        {"url": "quote", "valueString": "Took 5 mg."},
        {"url": "note", "valueReference": {"reference": "DiagnosticReport/r1"}},
        {"url": "date", "valueDate": "2024-03-05"},
        {"url": "start", "valueInteger": 0},
        {"url": "end", "valueInteger": 10},
    ]


@pytest.mark.parametrize("name", ["note_1", "a b", "../Patient/1", "..", "é", "x" * 65])
def test_ids_that_fhir_forbids_become_identifiers(name):
    draft = valid(answered(name, patient_id=name))
    assert draft["subject"] == {"type": "Patient", "identifier": {"value": name}}
    assert draft["about"] == [{"type": "DocumentReference", "identifier": {"value": name}}]


def test_numbered_sentences_have_no_note_or_patient():
    assert valid(answered(None)).keys() == {"resourceType", "id", "identifier", "status", "payload"}


@pytest.mark.parametrize(
    ("case", "code"),
    [(Case(case_id="7"), "no_evidence"), (answered(failure=Reason.ENGINE_ERROR), "engine_error")],
)
def test_a_case_without_an_answer_says_why(case, code):
    resource = valid(case)
    assert (resource["status"], resource["statusReason"]["coding"][0]["code"]) == ("not-done", code)
    assert "payload" not in resource


def test_a_mapped_column_names_the_message_that_a_draft_answers(tmp_path):
    table = tmp_path / "messages.csv"
    table.write_text("case_id,narrative,note,FHIR ID\n1,Why?,Text.,m-7\n2,Why?,Text.,\n")
    settings = load_settings("laptop", {"input.columns.message_id": "FHIR ID"})
    cases = map(
        CaseBuilder(settings).build, read_question_table(Location.of(table), settings.input)
    )
    expected = [[{"reference": "Communication/m-7"}], None]
    assert [valid(case).get("inResponseTo") for case in cases] == expected
