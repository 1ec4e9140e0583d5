"""Structured records as sentences, and the rules that they share with notes."""

import pytest

from ehrqa import InputError
from tests.charts.building import build, bundle, gaps_of, note, text_of, version, write_ndjson

PATIENT = {"reference": "Patient/p"}


def resource(kind, name="x", **fields):
    owner = "patient" if kind in ("AllergyIntolerance", "Immunization") else "subject"
    return {"resourceType": kind, "id": name, owner: PATIENT} | fields


def coded(code):
    return {"coding": [{"code": code}]}


def order(name="x", drug="warfarin 5 mg", **fields):
    usual = {
        "status": "active",
        "authoredOn": "2025-01-01",
        "dosageInstruction": [{"text": "daily"}],
    }
    named = {"medicationCodeableConcept": {"text": drug}} if drug else {}
    return resource("MedicationRequest", name, **usual | named | fields)


def result(name="x", value=5.7, day="2025-01-01", **fields):
    usual = {"status": "final", "code": {"text": "Potassium"}, "effectiveDateTime": day}
    amount = {"valueQuantity": {"value": value, "unit": "mmol/L"}}
    return resource("Observation", name, **usual | amount | fields)


@pytest.fixture
def read(tmp_path):
    def cases(*resources, asked_at="", **settings):
        (asked := tmp_path / "q.csv").write_text(
            f"case_id,patient_id,asked_at,narrative\n1,p,{asked_at},Why?"
        )
        [case], cases.funnel = build(
            asked, write_ndjson(tmp_path / "n.ndjson", resources), **settings
        )
        return case

    return cases


@pytest.mark.parametrize(
    ("given", "sentence"),
    [
        (order(), "Active prescription: warfarin 5 mg, daily."),
        (order(status="stopped"), "Stopped: warfarin 5 mg (prescribed 2025-01-01)."),
        (order(status="completed"), "Past prescription, which has ended: warfarin 5 mg."),
        (order(doNotPerform=True), "Do not take: warfarin 5 mg (prescribed 2025-01-01)."),
        (order(status="odd"), "Medication with status odd: warfarin 5 mg."),
        (
            order(
                dosageInstruction=[
                    {"timing": {"repeat": {"frequency": 2, "period": 1, "periodUnit": "d"}}}
                ]
            ),
            "Active prescription: warfarin 5 mg, 2 times a day.",
        ),
        (
            result(
                interpretation=[coded("HH")],
                referenceRange=[{"low": {"value": 3.5}, "high": {"value": 5}}],
            ),
            "Result: Potassium 5.7 mmol/L, critically high (reference range 3.5-5).",
        ),
        (result(status="preliminary", value=0), "Preliminary result: Potassium 0 mmol/L."),
        (
            result(
                code={"text": "BP"},
                valueQuantity=None,
                component=[
                    {
                        "code": {"text": "Systolic"},
                        "valueQuantity": {"value": 90, "comparator": "<"},
                    }
                ],
            ),
            "Result: BP; Systolic <90.",
        ),
        (
            resource(
                "AllergyIntolerance", code={"text": "Codeine"}, verificationStatus=coded("refuted")
            ),
            "Reaction ruled out: Codeine.",
        ),
        (
            resource(
                "Condition",
                code={"coding": [{"display": "Gout"}]},
                clinicalStatus=coded("resolved"),
            ),
            "Past diagnosis, now resolved: Gout.",
        ),
        (
            resource("Immunization", status="not-done", vaccineCode={"text": "Tdap"}),
            "Vaccine not given: Tdap.",
        ),
        (
            resource("ServiceRequest", status="revoked", code={"text": "MRI"}),
            "Cancelled order: MRI.",
        ),
        (
            {
                "resourceType": "Appointment",
                "id": "x",
                "status": "booked",
                "description": "Echo",
                "start": "2025-10-21T15:30:00-05:00",
                "participant": [{"actor": {"reference": "Practitioner/d"}}, {"actor": PATIENT}],
            },
            "Appointment scheduled: Echo on Tuesday, October 21, 2025 at 3:30 PM.",
        ),
    ],
)
def test_a_record_is_one_sentence_that_names_it_and_its_status(read, given, sentence):
    [found] = read(given).sentences
    assert (found.text, found.note_id) == (sentence, f"{given['resourceType']}/x")


def test_a_drug_may_be_named_by_another_resource(read):
    drug = {"resourceType": "Medication", "id": "m", "code": {"text": "apixaban 5 mg"}}
    mine = order(drug="", medicationReference={"reference": "Medication/m"})
    others = mine | {"id": "y", "subject": {"reference": "Patient/q"}}
    contained = order(drug="", medicationReference={"reference": "#m"}, contained=[drug])
    for resources in (
        [mine, others, drug],
        [contained],
        [bundle(("", mine), ("Medication/m", drug))],
    ):
        assert text_of(read(*resources)) == "Active prescription: apixaban 5 mg, daily."
    assert gaps_of(read(mine, result("k"))) == [("x", "binary_not_found")]


def test_versions_retractions_owners_and_labels_count_as_for_notes(read):
    case = read(
        order(**version(1)),
        order(status="stopped", **version(2)),
        result("error", status="entered-in-error"),
        resource("Condition", code={"text": "Gout"}, verificationStatus=coded("entered-in-error")),
        result("theirs", subject={"reference": "Patient/q"}),
        result("secret", meta={"security": [{"code": "R"}]}),
    )
    assert ([s.text[:7] for s in case.sentences], case.warnings) == (["Stopped"], ["held_back"])


def test_a_report_qualifies_its_results(read):
    results = [{"reference": "Observation/x"}, {"reference": "#in"}]
    report = resource(
        "DiagnosticReport", status="preliminary", code={"text": "BMP"}, result=results
    )
    report["contained"] = [result("in", 4.1)]
    case = read(report, result())
    assert ([s.heading for s in case.sentences], gaps_of(case)) == (
        2 * ["Preliminary report > BMP"],
        [],
    )
    assert gaps_of(read(report)) == [("x", "coded_results")]
    assert read(report | {"meta": {"security": [{"code": "V"}]}}, result()).sentences == []


def test_years_of_vital_signs_leave_the_newest_and_other_types_are_counted(read):
    signs = [
        result(str(y), y, f"{y}-01-01", category=[coded("vital-signs")]) for y in range(2000, 2020)
    ]
    case = read(*signs, resource("Encounter"), resource("Procedure"), resource("Procedure"))
    assert [s.date[:4] for s in case.sentences] == ["2017", "2018", "2019"]
    assert read.funnel.skipped == {
        "older_result": 17,
        "other_resource (Encounter)": 1,
        "other_resource (Procedure)": 2,
    }


def test_a_later_note_is_read_unless_history_is_replayed(read):
    notes = (
        note("a", "p", "Start.", date="2025-03-01"),
        note("b", "p", "Stop.", date="2025-03-05T15:00:00Z"),
    )
    assert text_of(read(*notes, asked_at="2025-03-05T08:00")) == "Start. Stop."
    replayed = read(*notes, asked_at="2025-03-05T08:00", as_of="message")
    assert (text_of(replayed), replayed.warnings) == ("Start.", ["newer_notes"])


def test_a_table_gives_the_same_sentences(tmp_path):
    (asked := tmp_path / "q.csv").write_text("case_id,patient_id,narrative\n1,p,Why?")
    header = "note_id,patient_id,date,kind,name,status,value,unit,range,flag,detail\n"
    (facts := tmp_path / "facts.csv").write_text(
        header + "1,p,2025-01-01,medication,warfarin 5 mg,Active,,,,,daily\n"
        "2,p,2025-01-02,result,Potassium,final,5.7,mmol/L,3.5-5,H,\n"
        "3,p,2025-10-21 15:30,appointment,Echo,Canceled,,,,,\n"
        "4,p,2025-01-03,allergy,Codeine,entered in error,,,,,\n"
    )
    assert [sentence.text for sentence in build(asked, facts)[0][0].sentences] == [
        "Cancelled appointment: Echo on Tuesday, October 21, 2025 at 3:30 PM.",
        "Active prescription: warfarin 5 mg, daily.",
        "Result: Potassium 5.7 mmol/L, high (reference range 3.5-5).",
    ]
    facts.write_text(header + "1,p,2025-01-01,pill,warfarin,,,,,,")
    with pytest.raises(InputError, match="kind must be one of medication"):
        build(asked, facts)


def test_a_dosage_keeps_every_limit(read):
    repeat = {"frequency": 1, "period": 1, "periodUnit": "d", "dayOfWeek": ["mon"]}
    dosage = {
        "doseAndRate": [{"doseQuantity": {"value": 15, "code": "mg"}}],
        "timing": {"repeat": repeat | {"boundsDuration": {"value": 4, "unit": "wk"}}},
        "maxDosePerPeriod": {
            "numerator": {"value": 15, "unit": "mg"},
            "denominator": {"value": 7, "unit": "d"},
        },
    }
    assert text_of(read(order(drug="methotrexate", dosageInstruction=[dosage]))).endswith(
        "dose 15 mg only on mon once a day at most 15 mg in 7 days for 4 weeks."
    )


def test_a_link_to_another_server_merges_nothing(read):
    link = {"type": "replaces", "other": {"reference": "https://other.example/fhir/Patient/q"}}
    patient = {"resourceType": "Patient", "id": "p", "link": [link]}
    assert text_of(read(patient, note("a", "p", "Mine."), note("b", "q", "Hers."))) == "Mine."
