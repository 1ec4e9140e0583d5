import base64
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.config import InputSettings
from ehrqa.inputs.formats import read_notes, read_questions
from ehrqa.inputs.sources import Note, Question, Skipped
from ehrqa.reasons import Reason
from ehrqa.storage import Location

PATIENT = {"reference": "Patient/p"}
PDF = {"contentType": "application/pdf", "data": "JVBERi0="}
RESTRICTED = {"system": "urn:labels", "code": "PSY", "display": "Psychiatry"}


def inline(text, content_type="text/plain", encoding="utf-8"):
    return {"contentType": content_type, "data": base64.encodebytes(text.encode(encoding)).decode()}


def document(*attachments, **fields):
    content = [{"attachment": attachment} for attachment in attachments or [inline("Ok.")]]
    base = {"resourceType": "DocumentReference", "id": "d", "subject": PATIENT, "content": content}
    return base | fields


def message(**fields):
    base = {"resourceType": "Communication", "id": "m", "status": "completed", "sender": PATIENT}
    return base | {"payload": [{"contentString": "Why?"}]} | fields


def bundle(*entries, **fields):
    listed = [{"fullUrl": url, "resource": resource} for url, resource in entries]
    return {"resourceType": "Bundle", "entry": listed, **fields}


def day(*parts):
    return datetime(*parts, tzinfo=UTC)


def note(text="Ok.", **fields):
    return {"note_id": "DocumentReference/d", "patient_id": "p", "text": text} | fields


def gone(reason, **fields):
    return note("", left_out=reason, **fields)


def outline(record):
    """What a test cares about, without what is empty."""
    if not isinstance(record, Note):
        return record
    inner = {"version", "pointers", "claims", "form", "is_date_inferred"}
    fields = record.model_dump(exclude_defaults=True, exclude=inner)
    pointer = {"binary": record.pointers[0].binary_id} if record.pointers else {}
    return {"patient_id": None, "text": ""} | fields | pointer


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fhir") / "export.ndjson"

    def read_with(reader, *resources, **settings):
        lines = (r if isinstance(r, str) else json.dumps(r, ensure_ascii=False) for r in resources)
        path.write_text("\n".join(lines), encoding="utf-8")
        return list(map(outline, reader(Location.of(path), InputSettings(**settings))))

    return read_with


@pytest.mark.parametrize(
    ("resource", "expected"),
    [
        (document(status="superseded"), [note(is_superseded=True)]),
        (document(status="entered-in-error"), [gone("entered_in_error")]),
        (document(docStatus="Entered-in-Error"), [gone("entered_in_error")]),
        (document(inline("é\r\n", "Text/Plain;charset=ISO-8859-1", "latin-1")), [note("é\r\n")]),
        (document(inline("é", encoding="latin-1")), [gone("unreadable_attachment")]),
        (document({"contentType": "text/plain", "data": "!!"}), [gone("unreadable_attachment")]),
        (document(inline("<p>Ok.</p>", "application/xhtml")), [note()]),
        (document(PDF, inline("<b>Other</b>", "text/html"), inline("Ok.")), [note()]),
        (document(inline("One."), inline("Two.")), [note("One.\n\nTwo.")]),
        (document(inline("Ok."), inline("\0")), [note(lost_part="unreadable_attachment")]),
        (document(PDF), [gone("unreadable_attachment")]),
        (document(inline("{\\rtf1 Ok.}")), [note()]),
        (document(inline("Ok.", "audio/mp3")), [gone("unsupported_content_type")]),
        (document({"contentType": "text/plain", "url": "notes/1.txt"}), [gone("external_url")]),
        (document({"url": "base/Binary/b/_history/2"}), [note("", binary="b")]),
        (
            document(
                {"url": "#b"}, contained=[{"resourceType": "Binary", "id": "b"} | inline("Ok.")]
            ),
            [note()],
        ),
        (document(resourceType="documentReference "), [Skipped("unreadable_record")]),
        (document(content=[]), [gone("no_text")]),
        (document(content="text"), [gone("unreadable_date")]),
        (document(date="2024-03-05"), [note(filed=day(2024, 3, 5))]),
        (document(date="2024-03"), [note()]),
        (document(date="soon"), [gone("unreadable_date")]),
        (
            document(date="2024-03-05", context={"period": {"start": "2015"}}),
            [note(date=day(2015, 1, 1), filed=day(2024, 3, 5))],
        ),
        (
            document(date="2024-03-05", context={"period": {"end": "2024-03-20"}}),
            [note(date=day(2024, 3, 5), filed=day(2024, 3, 5))],
        ),
        (document(subject={"reference": "Group/p"}), [note(patient_id=None)]),
        (document(subject={"reference": "Patient?link=Patient/p"}), [note(patient_id=None)]),
        (document(subject={"reference": "urn:uuid:u", "type": "Device"}), [note(patient_id=None)]),
        (document(subject={"reference": "urn:uuid:u"}), [note(patient_id="u")]),
        ({"resourceType": "Encounter", "id": "e"}, [Skipped("other_resource", "Encounter")]),
        ({"exportId": "1", "eventId": "kickoff"}, []),
    ],
)
def test_notes(read, resource, expected):
    assert read(read_notes, resource) == expected


def test_a_report_falls_back_on_its_conclusion_and_counts_from_its_issue(read):
    report = {
        "resourceType": "DiagnosticReport",
        "id": "r",
        "subject": PATIENT,
        "effectiveDateTime": "2024-03-01",
        "issued": "2024-03-05T00:00:00Z",
        "presentedForm": [PDF],
        "conclusion": "Très bien.",
    }
    fields = {
        "date": day(2024, 3, 1),
        "filed": day(2024, 3, 5),
        "lost_part": "unreadable_attachment",
    }
    assert read(read_notes, "{corrupt", report, encoding="cp1252") == [
        Skipped("unreadable_record"),
        note("Très bien.", note_id="DiagnosticReport/r", **fields),
    ]


def test_a_bundle_resolves_its_own_references(read):
    found = read(
        read_notes,
        bundle(
            ("urn:uuid:1", document({"url": "urn:uuid:4"}, subject={"reference": "urn:uuid:3"})),
            ("urn:uuid:2", document(subject={"reference": "urn:uuid:5"})),
            ("urn:uuid:3", {"resourceType": "Patient", "id": "85"}),
            ("urn:uuid:4", {"resourceType": "Binary", "id": "b"} | inline("Ok.")),
            ("urn:uuid:5", {"resourceType": "Group", "id": "85"}),
        ),
    )
    assert found[:2] == [note("", patient_id="85", binary="b"), note(patient_id=None)]
    assert (found[2].patient_id, found[3].document.text) == ("85", "Ok.")


@pytest.mark.parametrize("name", ["psy", "PSYCHIATRY", "urn:labels|PSY"])
def test_exclusions(read, name):
    meta, concept = {"security": [RESTRICTED]}, {"coding": [RESTRICTED]}
    assert read(
        read_notes,
        document(meta=meta),
        document(securityLabel=[concept]),
        bundle(("", document()), meta=meta),
        document(type=concept),
        exclude_security_labels=[name],
    ) == [
        *[gone("excluded_security_label")] * 3,
        note(type="Psychiatry"),
    ]
    binary = {"resourceType": "Binary", "id": "b", "meta": meta} | inline("Private.")
    [found] = read(read_notes, binary, exclude_security_labels=[name])
    assert (found.left_out, found.document) == ("excluded_security_label", None)
    typed = (document(type=concept), document(category=[concept]), document(type={"text": name}))
    assert read(read_notes, *typed, document(meta=meta), exclude_types=[name]) == [
        *[gone("excluded_type")] * 3,
        note(security_labels=["urn:labels|PSY"]),
    ]


@pytest.mark.parametrize(
    ("resource", "reason"),
    [
        (message(sender={"reference": "Practitioner/p"}, subject=PATIENT), "not_from_patient"),
        (message(sender={"reference": "urn:uuid:u"}, subject=PATIENT), "not_from_patient"),
        (message(status="entered-in-error"), "entered_in_error"),
        (message(status="preparation"), "not_sent"),
        (message(payload=[]), "no_text"),
    ],
)
def test_messages_that_are_not_questions(read, resource, reason):
    assert [found.left_out for found in read(read_questions, resource)] == [reason]


def test_a_patients_message_is_a_question(read):
    payload = [{"contentString": "Why?"}, {"contentAttachment": PDF}]
    sent = datetime(2024, 3, 5, 10, tzinfo=UTC)
    assert read(read_questions, message(sent=sent.isoformat(), payload=payload), document()) == [
        Question(
            case_id="Communication/m", narrative="Why?", patient_id="p", asked_at=sent, version={}
        ),
        Skipped("unsupported_content_type"),
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"subject": {"reference": "Patient/other"}},
        {"sent": "soon"},
        {"sent": "2024"},
        {"payload": [{"contentReference": {"reference": "Binary/b"}}]},
    ],
)
def test_a_message_that_cannot_be_read_fails_visibly(read, fields):
    found = read(read_questions, message(**fields), "{corrupt")
    assert [(q.case_id, q.patient_id, q.failure) for q in found] == [
        ("Communication/m", None, Reason.UNREADABLE),
        ("export.ndjson:2", None, Reason.UNREADABLE),
    ]


def test_resources_without_ids_get_stable_ones(read):
    patient = ("urn:uuid:u", {"resourceType": "Patient"})
    sent = [(f"urn:uuid:{n}", message(id=None, sender={"reference": "urn:uuid:u"})) for n in "12"]
    _, first, second = read(read_questions, bundle(patient, *sent))
    assert (first.patient_id, second.patient_id) == ("u", "u")
    assert first.case_id != second.case_id
    assert read(read_questions, bundle(*sent[::-1], patient))[:2] == [second, first]


ELEMENTS = st.sampled_from(
    [
        *("id", "subject", "reference", "content", "attachment", "data", "contentType", "url"),
        *("payload", "sender", "sent", "date", "meta", "security", "entry", "resource", "type"),
        *("fullUrl", "resourceType", "contained", "contentAttachment", "status"),
    ]
)
VALUES = st.recursive(
    st.sampled_from([None, 1, True, "", "x", "text/html", "Binary", "Patient/p", "urn:uuid:"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ELEMENTS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from([document(), message(), bundle()]), ELEMENTS, VALUES)
def test_a_malformed_resource_does_not_stop_the_next(read, resource, element, value):
    resources = (document(id="first"), resource | {element: value}, document(), message())
    assert read(read_notes, *resources, exclude_security_labels=["R"])[-1] == note()
    assert read(read_questions, *resources)[-1].narrative == "Why?"
