"""Whose text a case gets, and which version of it, from FHIR."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ehrqa.errors import InputError
from ehrqa.outputs.fhir import communication
from tests.charts.building import (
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
        (
            [
                patient(
                    "", identifier=[*mrn(n)["identifier"], {"value": "999"}], name=[{"text": n}]
                )
                for n in "78"
            ],
            False,
        ),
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


@pytest.mark.parametrize(
    "url",
    [
        "DocumentReference?identifier=1",
        "Patient?identifier=1",
        f"{HERE}/Binary?_id=1",
        "urn:uuid:n",
    ],
)
def test_a_deletion_that_cannot_be_applied_is_refused(charts, url):
    with pytest.raises(InputError, match="deletes by a search"):
        charts(deletion(url))


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("Patient/A?_cascade=delete", ""),
        (f"{HERE}/DocumentReference/n/", ""),
        (f"{HERE}/Encounter?code=1", "Mine."),
    ],
)
def test_deletions_as_servers_spell_them(charts, url, text):
    assert text_of(charts(note("n", "A", "Mine."), deletion(url))[0]) == text


def forms(name, owner, *attachments, **fields):
    return note(name, owner, "", **fields) | {"content": [{"attachment": a} for a in attachments]}


@pytest.mark.parametrize(
    ("context", "text"),
    [
        ("Patient/A", "Words."),
        ("urn:uuid:A", "Words."),
        ("urn:uuid:n", "Words."),
        ("Patient/B", ""),
        ("urn:uuid:B", ""),
        (f"{THERE}/Patient/A", ""),
    ],
)
def test_a_binary_says_whose_it_is(charts, context, text):
    data = binary("1", "Words.", context)
    assert text_of(charts(note("n", "A", LINK), data)[0]) == text
    assert text_of(charts(note("n", "A", {"url": "#1"}, contained=[data]))[0]) == text


@pytest.mark.parametrize(
    "rival",
    [
        note("m", "B", LINK, type={"text": "Psych"}),
        note("m", "B", LINK, date="soon"),
        note("m", "B", attachment("Hers.") | LINK),
        forms("m", "B", attachment("Hers."), LINK),
        forms("m", "B", {"url": "Binary/2"}, LINK),
    ],
)
def test_every_note_that_names_a_binary_claims_it(charts, rival):
    case = charts(note("n", "A", LINK), rival, binary("1", "Hers."), exclude_types=["Psych"])[0]
    assert gaps_of(case) == [("n", "binary_ambiguous")]


@pytest.mark.parametrize(("status", "text"), [("current", ""), ("entered-in-error", "Words.")])
def test_an_exclusion_reaches_the_notes_binary(charts, status, text):
    twins = note("n", "A", LINK), note("m", "A", LINK, type={"text": "Psych"}, status=status)
    case = charts(*twins, binary("1", "Words."), exclude_types=["Psych"])[0]
    assert (text_of(case), gaps_of(case)) == (text, [])


@pytest.mark.parametrize(
    ("binaries", "text", "gaps"),
    [
        ([binary("1", "Html."), binary("2", "Rtf.")], "Html.", []),
        ([binary("2", "Rtf.")], "Rtf.", []),
        ([binary("1", "", data="!!"), binary("2", "Rtf.")], "Rtf.", []),
        ([binary("2", "Rtf.", meta={"security": [{"code": "R"}]})], "", []),
        ([binary("1", "Hers.", "Patient/B"), binary("2", "Hers.")], "", [("n", "other_patient")]),
        ([binary("1", "5 2 mg."), binary("2", r"{\rtf1 {\strike 5} 2 mg.}")], "2 mg.", []),
        ([], "", [("n", "binary_not_found")]),
    ],
)
def test_the_best_binary_that_is_there_is_read(charts, binaries, text, gaps):
    links = LINK | {"contentType": "text/html"}, {"url": "Binary/2", "contentType": "text/rtf"}
    case = charts(forms("n", "A", *links), *binaries, exclude_security_labels=["R"])[0]
    assert (text_of(case), gaps_of(case)) == (text, gaps)


@pytest.mark.parametrize(
    ("twin", "title", "text", "gaps"),
    [
        ("<p>Take <s>5</s> 2 mg.</p>", "", "Take 2 mg.", []),
        ("<p>Take 2 mg.</p>", "Cover.html", "Take 5 2 mg.", []),
        ("<p>Stop.</p>", "Letter", "Take 5 2 mg.", [("n", "further_attachment")]),
    ],
)
def test_plain_text_and_its_twin(charts, twin, title, text, gaps):
    plain = attachment("Take 5 2 mg.") | {"title": "Cover"}
    case = charts(forms("n", "A", plain, attachment(twin, "text/html") | {"title": title}))[0]
    assert (text_of(case), gaps_of(case)) == (text, gaps)


def test_many_notes_and_binaries_take_linear_time(charts):
    sharing = [note(str(number), "A", LINK) for number in range(3000)]
    contained = [binary(str(number), "Hers.") for number in range(3000)]
    large = forms("m", "B", *({"url": f"#{b['id']}"} for b in contained), contained=contained)
    start = time.process_time()
    cases = charts(*sharing, large, binary("1", "Mine."))
    assert list(map(text_of, cases[:2])) == ["Mine.", "Hers."]
    assert time.process_time() - start < 15


def replacing(name, text, target, **fields):
    target = {"reference": f"DocumentReference/{target}"} if isinstance(target, str) else target
    return note(name, "A", text, relatesTo=[{"code": "replaces", "target": target}], **fields)


@pytest.mark.parametrize(
    ("later", "text"),
    [
        ([replacing("n", "New.", "old", type={"text": "Psych"})], ""),
        ([replacing("n", "New.", {"identifier": {"system": "s", "value": "1"}})], "New."),
        ([replacing("m", "No.", "old", status="entered-in-error")], "Old."),
        (
            [replacing("m", "No.", "old", status="entered-in-error"), replacing("n", "New.", "m")],
            "New.",
        ),
    ],
)
def test_a_replaced_note_stays_replaced(charts, later, text):
    old = note("old", "A", "Old.", masterIdentifier={"system": "s", "value": "1"})
    assert text_of(charts(old, *later, exclude_types=["Psych"])[0]) == text


@pytest.mark.parametrize("patient_id", ["A", ""])
def test_a_replaced_note_is_not_read_by_its_id(tmp_path, patient_id):
    (tmp_path / "q.csv").write_text(
        f"case_id,patient_id,note_id,question\n1,{patient_id},old,Why\n"
    )
    notes = [note("old", "A", "Old."), replacing("n", "New.", "old")]
    [case], _ = build(tmp_path / "q.csv", write_ndjson(tmp_path / "n.ndjson", notes))
    assert case.failure == "no_notes"


@pytest.mark.parametrize(
    "subject",
    [
        {"identifier": mrn("7")["identifier"][0]},
        {"reference": "Patient?identifier=urn:oid:1.2%7C7"},
    ],
)
def test_a_subject_given_by_identifier(charts, folder, subject):
    own = note("n", "A", "Mine.", subject=subject)
    a, b = (("", {"resourceType": "Patient", "id": name} | mrn("7")) for name in "AB")
    assert text_of(charts(bundle(a, ("", own)))[0]) == "Mine."
    assert not any(map(text_of, charts(bundle(a, b, ("", own)))))
    _, funnel = build(folder / "q.csv", write_ndjson(folder / "n.ndjson", [a[1], own]))
    assert funnel.skipped["no_patient"] == 1


def test_a_report_may_have_only_a_narrative(charts):
    report = forms("r", "A", resourceType="DiagnosticReport", text={"div": "<div>A mass.</div>"})
    assert text_of(charts(report)[0]) == "A mass."


def test_a_documents_own_date_outranks_its_attachments(charts):
    document = """<ClinicalDocument xmlns="urn:hl7-org:v3"><recordTarget><patientRole>
        <id root="1.2" extension="A"/></patientRole></recordTarget><componentOf>
        <encompassingEncounter><effectiveTime value="20050329"/></encompassingEncounter>
        </componentOf><component><nonXMLBody><text>Words.</text></nonXMLBody></component>
        </ClinicalDocument>"""
    made = attachment(document, "text/xml") | {"creation": "2024-05-01"}
    assert charts(note("n", "A", made, date="2024-05-02"))[0].sentences[0].date == "2005-03-29"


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


@pytest.mark.parametrize(
    ("sender", "failure"),
    [
        ({"resourceType": "Patient"} | mrn("7"), None),
        ({"resourceType": "Patient"} | mrn("8"), "patient_ambiguous"),
        ({"resourceType": "Patient", "name": [{"family": "Other"}]}, "patient_ambiguous"),
        ({"type": "Patient", "identifier": mrn("7")["identifier"][0]}, None),
        ({"type": "Patient", "identifier": mrn("8")["identifier"][0]}, "patient_ambiguous"),
        ({"resourceType": "RelatedPerson", "patient": {"reference": "Patient/A"}}, None),
        (
            {"resourceType": "RelatedPerson", "patient": {"reference": "Patient/B"}},
            "patient_ambiguous",
        ),
    ],
)
def test_a_sender_without_an_id(inbox, sender, failure):
    contained = message("#s", contained=[sender | {"id": "s"}])
    sent = contained if "resourceType" in sender else message("") | {"sender": sender}
    assert inbox(sent, patient("", **mrn("7")))[0].failure == failure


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
