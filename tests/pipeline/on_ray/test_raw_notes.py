import base64
import csv
import json

import pytest

import ehrqa

pytestmark = pytest.mark.slow


def write_csv(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return path


def test_questions_meet_their_own_patients_notes(job):
    notes = {
        "n1": ("007", "2024-01-05", "PLAN:\r\nKEY warfarin 5 mg is\r\ntaken daily. Nothing else."),
        "n2": ("007", "2024-03-01", "KEY warfarin is now 2.5 mg."),
        "n3": ("007", "2024-09-01", "KEY from the future."),
        "n4": ("007", "", "KEY undated."),
        "n5": ("7", "2024-01-01", "KEY someone else."),
    }
    rows = [[note_id, *fields] for note_id, fields in notes.items()]
    questions = [
        ["a", "What dose?", "007", "", "2024-06-01", ""],
        ["b", "What dose?", "007", "n5", "", ""],
        ["c", "What dose?", "8", "", "", ""],
        ["d", "What dose?", "", "n5", "", ""],
        ["e", "What dose?", "9", "", "", "KEY in the row. Nothing."],
    ]
    run = ehrqa.run(
        write_csv(
            job.folder / "q.csv", "case_id question patient_id note_id asked_at note", questions
        ),
        job.out,
        notes=write_csv(job.folder / "n.csv", "note_id patient_id date text", rows),
        profile=job.profile,
        settings={"input.as_of": "message"},
    )

    answers = {row["case_id"]: row for row in run.to_arrow().to_pylist()}
    assert {name: row["reason"] or row["answer"] for name, row in answers.items()} == {
        "a": "(2024-01-05) KEY warfarin 5 mg is taken daily. "
        "(2024-03-01) KEY warfarin is now 2.5 mg.",
        "b": "note_not_found",
        "c": "no_notes",
        "d": "KEY someone else.",
        "e": "KEY in the row.",
    }
    for cited in answers["a"]["evidence"]:
        assert notes[cited["note_id"]][2][cited["start"] : cited["end"]] == cited["text"]
    assert answers["d"]["patient_id"] == "7"
    assert run.summary()["skipped"] == {"undated_note": 1}
    assert not list(job.out.rglob("staging"))


def test_a_fhir_export_with_a_binary_in_another_file(job):
    def note(name, **attachment):
        subject = {"reference": "Patient/p"}
        return {
            "resourceType": "DocumentReference",
            "id": name,
            "status": "superseded",
            "subject": subject,
            "content": [{"attachment": {"contentType": "text/plain"} | attachment}],
        }

    def encoded(text):
        return base64.b64encode(text.encode()).decode()

    files = {
        "DocumentReference": [
            note("inline", data=encoded("KEY inline.")),
            note("copy", data=encoded("KEY inline.")),
            note("linked", url="Binary/b"),
            note("lost", url="Binary/gone"),
        ],
        "Binary": [
            {
                "resourceType": "Binary",
                "id": "b",
                "contentType": "text/plain",
                "data": encoded("KEY linked."),
            }
        ],
        "Communication": [
            {
                "resourceType": "Communication",
                "id": "m",
                "status": "completed",
                "sender": {"reference": "Patient/p"},
                "payload": [{"contentString": "Hello. What did you find?"}],
            }
        ],
    }
    (export := job.folder / "export").mkdir()
    for name, resources in files.items():
        (export / f"{name}.ndjson").write_text("\n".join(map(json.dumps, resources)))
    job.input = export

    job.run("--notes", export, question__rewrite="missing")

    [row] = job.export()
    assert (row["answer"], row["rewritten_question"]) == ("KEY inline. KEY linked.", "Why?")
    assert row["evidence"][1]["note_id"] == "DocumentReference/linked"
    assert job.status()["skipped"] == {"duplicate_text": 1, "binary_not_found": 1}
