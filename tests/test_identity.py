"""Whose text a case gets, and which version of it, from FHIR."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ehrqa.errors import InputError
from ehrqa.outputs.fhir import communication
from tests.charts import (
    attachment,
    binary,
    build,
    bundle,
    deletion,
    gaps_of,
    note,
    text_of,
    version,
    write_ndjson,
)

HERE, THERE = "https://here.example/fhir", "https://there.example/fhir"
LINK = {"url": "Binary/1"}
PATIENTS = "ABC"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("identity")
    rows = "".join(f"{name},{name},Why?\n" for name in PATIENTS)
    (folder / "q.csv").write_text(f"case_id,patient_id,question\n{rows}")
    return folder


@pytest.fixture(scope="module")
def charts(folder):
    def charts(*resources, **options):
        """The cases of A, B and C, which the order of the resources must not change."""
        forwards, backwards = (
            build(folder / "q.csv", write_ndjson(folder / "n.ndjson", order), **options)[0]
            for order in (resources, resources[::-1])
        )
        assert forwards == backwards
        return forwards

    return charts


def patient(address, **fields):
    return bundle((address, {"resourceType": "Patient", "id": "A"} | fields))


def mrn(value):
    return {"identifier": [{"system": "urn:oid:1.2", "value": value}]}


@pytest.mark.parametrize(
    ("resources", "of_a", "of_b"),
    [
        ([note("n", "A", "Old.", **version(9)), note("n", "B", "New.", **version(10))], "", "New."),
        (
            [note("n", "A", "Old.", **version(day=1)), note("n", "A", "New.", **version(1, 2))],
            "New.",
            "",
        ),
        (
            [
                note("n", "A", "Old.", **version(1), status="entered-in-error"),
                note("n", "A", "New.", **version(2)),
            ],
            "New.",
            "",
        ),
        (
            [
                note("n", "A", "Old.", **version(1)),
                note("n", "A", "Old.", status="entered-in-error"),
            ],
            "",
            "",
        ),
        (
            [
                note("n", "A", "Old.", **version(1)),
                note("n", "A", "New.", **version(2), date="soon"),
            ],
            "",
            "",
        ),
        ([note("n", "A", "Same."), note("n", "A", "Same.")], "Same.", ""),
        ([note("n", "A", "Whose?"), note("n", "B", "Whose?")], "", ""),
        (
            [note("n", "A", "Gone.", **version(3, 3)), deletion(f"{HERE}/DocumentReference/n")],
            "",
            "",
        ),
        (
            [
                note("n", "A", "Back.", **version(day=3)),
                deletion("DocumentReference/n") | version(day=2),
            ],
            "Back.",
            "",
        ),
        ([note("n", "A", "Gone."), deletion("Patient/A")], "", ""),
        ([note("n", "A", "No.", resourceType="DiagnosticReport", status="cancelled")], "", ""),
        (
            [
                note("n", "A", "Old."),
                note(
                    "m",
                    "A",
                    "New.",
                    relatesTo=[
                        {"code": "replaces", "target": {"reference": "DocumentReference/n"}}
                    ],
                ),
            ],
            "New.",
            "",
        ),
        (
            [
                bundle(("urn:uuid:1", note("1", "A", "Mine."))),
                bundle(("urn:uuid:2", note("1", "B", "Hers."))),
            ],
            "Mine.",
            "Hers.",
        ),
        # Binaries
        (
            [
                note("n", "A", LINK),
                binary("1", "Old.", **version(1)),
                binary("1", "New.", **version(2)),
            ],
            "New.",
            "",
        ),
        ([note("n", "A", LINK), binary("1", "One."), binary("1", "Other.")], "", ""),
        ([note("n", "A", LINK), binary("1", "Gone."), deletion("Binary/1")], "", ""),
        ([note("n", "A", LINK), note("m", "B", LINK), binary("1", "Whose?")], "", ""),
        ([note("n", "A", LINK), note("m", "Z", LINK), binary("1", "Whose?")], "", ""),
        (
            [note("n", "A", LINK), note("m", "B", LINK), binary("1", "Hers.", "Patient/B")],
            "",
            "Hers.",
        ),
        ([note("n", "A", LINK), binary("1", "Hers.", "DocumentReference/other")], "", ""),
        (
            [
                note("n", "A", {"url": f"{THERE}/Binary/1"}),
                note("m", "B", LINK),
                binary("1", "Hers."),
            ],
            "",
            "Hers.",
        ),
        (
            [note("n", f"{HERE}/Patient/A", {"url": f"{HERE}/Binary/1"}), binary("1", "Mine.")],
            "Mine.",
            "",
        ),
        (
            [
                note("n", "A", {"url": f"{HERE}/Binary/1"}),
                bundle((f"{HERE}/Binary/1", binary("1", "Mine."))),
            ],
            "Mine.",
            "",
        ),
        (
            [
                bundle((f"{HERE}/DocumentReference/n", note("n", "A", LINK))),
                bundle((f"{THERE}/Binary/1", binary("1", "Whose?"))),
            ],
            "",
            "",
        ),
    ],
)
def test_what_each_patient_gets(charts, resources, of_a, of_b):
    assert list(map(text_of, charts(*resources)[:2])) == [of_a, of_b]


def test_the_servers_own_address_may_be_stated(charts):
    resources = note("n", "A", {"url": f"{HERE}/Binary/1"}), binary("1", "Mine.")
    assert gaps_of(charts(*resources)[0]) == [("n", "external_url")]
    assert text_of(charts(*resources, fhir_base=[f"{HERE}/"])[0]) == "Mine."
    foreign = note("m", f"{THERE}/Patient/A", "Whose?")
    assert charts(foreign, fhir_base=[HERE])[0].failure == "patient_ambiguous"


@pytest.mark.parametrize(
    ("records", "is_one_person"),
    [
        ([patient("urn:uuid:1", **mrn("7")), patient("urn:uuid:2", **mrn("7"))], True),
        (
            [patient("", **mrn("7"), birthDate="1950"), patient("", **mrn("7"), birthDate="1951")],
            True,
        ),
        ([patient("urn:uuid:1"), patient("")], True),
        ([patient("", **mrn("7")), patient("", **mrn("8"))], False),
        ([patient("", birthDate="1950"), patient("", birthDate="1951")], False),
        ([patient("", name=[{"text": "A B"}]), patient("", name=[{"text": "A C"}])], False),
        (
            [
                note(name, f"{base}/Patient/A", "Text.")
                for name, base in (("x", HERE), ("y", THERE))
            ],
            False,
        ),
    ],
)
def test_one_id_for_two_people_fails_the_case(charts, records, is_one_person):
    failure = charts(note("n", "A", "Mine."), *records)[0].failure
    assert failure == (None if is_one_person else "patient_ambiguous")


@pytest.mark.parametrize(
    ("stated", "known", "is_read"), [("7", "7", True), ("8", "7", False), ("B", "", False)]
)
def test_a_document_that_says_it_is_someone_elses_is_not_read(charts, stated, known, is_read):
    document = f"""<ClinicalDocument xmlns="urn:hl7-org:v3"><recordTarget><patientRole>
        <id root="1.2" extension="{stated}"/></patientRole></recordTarget><component><nonXMLBody>
        <text>Words.</text></nonXMLBody></component></ClinicalDocument>"""
    case = charts(note("n", "A", attachment(document, "text/xml")), patient("", **mrn(known)))[0]
    assert (text_of(case), gaps_of(case)) == (
        ("Words.", []) if is_read else ("", [("n", "other_patient")])
    )


def test_an_excluded_note_is_never_named(charts):
    label = {"meta": {"security": [{"code": "R"}]}}
    resources = note("n", "A", attachment("x", "image/png"), **label), note("m", "A", LINK)
    case = charts(*resources, binary("1", "Private.", **label), exclude_security_labels=["R"])[0]
    assert (case.failure, case.unread_notes, case.warnings) == ("no_notes", [], [])


def test_a_deletion_that_cannot_be_applied_is_refused(charts):
    with pytest.raises(InputError, match="deletes by a search"):
        charts(deletion("DocumentReference?identifier=1"))


def message(sender, subject="Patient/A", text="Why?", **fields):
    parties = {"sender": {"reference": sender}, "subject": {"reference": subject}}
    base = {"resourceType": "Communication", "id": "m", "payload": [{"contentString": text}]}
    return base | parties | fields


@pytest.fixture
def inbox(tmp_path):
    def inbox(*resources):
        export = write_ndjson(tmp_path / "all.ndjson", [*resources, note("n", "A", "Mine.")])
        return build(export, export)[0]

    return inbox


def test_a_relative_writes_about_a_patient(inbox):
    relative = {"resourceType": "RelatedPerson", "id": "r", "patient": {"reference": "Patient/A"}}
    [case] = inbox(message("RelatedPerson/r"), relative)
    assert (case.patient_id, case.warnings, text_of(case)) == ("A", ["proxy"], "Mine.")
    draft = communication(case)
    assert draft["recipient"] == [{"reference": "RelatedPerson/r"}]
    assert draft["subject"] == {"reference": "Patient/A"}
    stranger = relative | {"patient": {"reference": "Patient/B"}}
    assert inbox(message("RelatedPerson/r"), stranger)[0].failure == "patient_ambiguous"
    assert inbox(message("Patient/B"))[0].failure == "unreadable_record"


def test_the_newest_version_of_a_message_decides(inbox):
    old, other = message("Patient/A", **version(1)), message("Patient/A", id="other")
    new = message("Patient/A", text="How?", **version(2))
    assert [case.narrative for case in inbox(new, old, new)] == ["How?"]
    for withdrawal in (new | {"status": "entered-in-error"}, deletion("Communication/m")):
        assert [case.case_id for case in inbox(old, withdrawal, other)] == ["Communication/other"]
    with pytest.raises(InputError, match="duplicate case id"):
        inbox(old, new | version(1))


@st.composite
def exports(draw):
    """Honest records of three patients, from sources that reuse each other's ids."""
    resources = []
    for number in range(draw(st.integers(1, 7))):
        owner, name = draw(st.sampled_from(PATIENTS)), draw(st.sampled_from("123"))
        text, meta = f"Marker{owner} {number}.", version(draw(st.integers(0, 2)))
        form = draw(st.sampled_from(["inline", "binary", "foreign", "bundle", "deleted"]))
        if form == "inline":
            resources += [note(name, owner, text, **meta)]
        elif form == "binary":
            context = draw(st.sampled_from([None, f"Patient/{owner}"]))
            link = {"url": f"Binary/{name}"}
            resources += [note(f"b{number}", owner, link), binary(name, text, context, **meta)]
        elif form == "foreign":
            resources += [note(f"f{number}", owner, {"url": f"{THERE}/Binary/{name}"})]
        elif form == "bundle":
            person, data = f"urn:uuid:{owner}", f"urn:uuid:{number}"
            resources += [
                bundle(
                    (person, {"resourceType": "Patient", "id": owner}),
                    (
                        f"{data}n",
                        note(f"u{name}{owner}", person, {"url": data}, **version(number + 1)),
                    ),
                    (data, binary(name, text, **meta)),
                )
            ]
        else:
            resources += [deletion(f"DocumentReference/{name}")]
    return draw(st.permutations([note("own", "C", "MarkerC own."), *resources]))


@settings(max_examples=300)
@given(exports())
def test_no_case_ever_holds_another_patients_marker(charts, resources):
    cases = charts(*resources)
    for case in cases:
        assert all(s.text.startswith(f"Marker{case.patient_id}") for s in case.sentences)
    assert cases[2].failure == "note_ambiguous" or "MarkerC own." in text_of(cases[2])
