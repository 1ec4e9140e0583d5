"""Whose text it is. That is decided here for every format, and never by a guess."""

from collections.abc import Collection, Sequence
from itertools import combinations

from ehrqa.charts.versions import newest
from ehrqa.config import InputSettings
from ehrqa.hashing import digest
from ehrqa.inputs.fhir.resources import server_name
from ehrqa.inputs.sources import Binary, Note, Person, Question, Version
from ehrqa.reasons import Skip

_MOST_PEOPLE = 200  # More distinct records than this under one id are not compared.


def question_key(question: Question) -> str | None:
    """Which notes a question needs. A patient_id always decides, so a note_id can only narrow."""
    if question.failure or question.note or question.sentences:
        return None
    if question.patient_id:
        return patient_key(question.patient_id)
    return f"note:{question.note_id}" if question.note_id else None


def note_keys(note: Note) -> list[str]:
    owner = [patient_key(note.patient_id)] if note.patient_id else []
    return owner + [f"note:{name}" for name in names_of(note)]


def person_key(person: Person) -> str:
    return person.sender or patient_key(person.patient_id)


def patient_key(patient_id: str) -> str:
    return f"patient:{patient_id.removeprefix('Patient/')}"


def names_of(note: Note) -> set[str]:
    """A FHIR note also answers to its bare id."""
    kind, _, bare = note.note_id.partition("/")
    is_fhir = kind in ("DocumentReference", "DiagnosticReport")
    return {note.note_id, bare} if is_fhir else {note.note_id}


def settle_copies(copies: Sequence[Note]) -> list[Note]:
    """What stands of the FHIR resources that share an id."""
    standing = newest(copies)
    # Each Bundle may number its own resources, so copies at other addresses need not be versions.
    addresses = {_address(note) for note in standing}
    others = {
        copy.patient_id: copy.without_text(Skip.SEVERAL_PATIENTS)
        for copy in copies
        if not copy.left_out and "" not in addresses and _address(copy) not in {"", *addresses}
    }
    owners = {note.patient_id for note in standing}
    if len(owners) > 1 and ("" in addresses or len(addresses) < len(standing)):
        return [note.without_text(Skip.SEVERAL_PATIENTS) for note in standing]
    return standing + [note for owner, note in others.items() if owner not in owners]


def binary_refusal(
    note: Note, binary: Binary, claims: Sequence[Note], settings: InputSettings
) -> Skip | None:
    """Why this Binary is not known to be this note's. `claims` all point to its id."""
    if not _means(note, binary, settings):
        return Skip.EXTERNAL_URL
    owners = {
        claim.note_id: claim.patient_id for claim in claims if _means(claim, binary, settings)
    }
    if binary.patient_id or binary.note_id:
        owner = binary.patient_id or owners.get(binary.note_id or "", binary.note_id)
        return None if owner == note.patient_id else Skip.OTHER_PATIENT
    return Skip.BINARY_AMBIGUOUS if len(set(owners.values())) > 1 else None


def note_refusal(note: Note, people: Sequence[Person], asked: Collection[str]) -> Skip | None:
    """Whether a document says that it is someone else's. `asked` are the keys of all questions."""
    if note.is_shared:
        return Skip.SEVERAL_PATIENTS
    stated = {patient_key(extension) for _, extension in note.stated_patient}
    names_another = any(key in asked for key in stated)
    if names_another and note.patient_id and patient_key(note.patient_id) not in stated:
        return Skip.OTHER_PATIENT
    for root, extension in note.stated_patient:
        known = [value for p in people for value in p.identifiers.get(f"urn:oid:{root}", [])]
        if known and digest(extension) not in known:
            return Skip.OTHER_PATIENT
    return None


def is_in_doubt(
    question: Question, notes: Sequence[Note], people: Sequence[Person], settings: InputSettings
) -> bool:
    """`people` are the records of the question's patient and sender."""
    patients = [person for person in people if not person.sender and not person.left_out]
    home = set(map(server_name, settings.fhir_base))
    servers = {source.server for source in (question, *notes, *patients)} - {""}
    if servers - home and (home or len(servers) > 1):
        return True
    if any(r.patient_id != question.patient_id for r in newest([p for p in people if p.sender])):
        return True
    distinct = {(_address(p), str(p.identifiers), str(p.names), p.birth): p for p in patients}
    pairs = combinations(distinct.values(), 2)
    return len(distinct) > _MOST_PEOPLE or any(_differ(*pair) for pair in pairs)


def _means(note: Note, binary: Binary, settings: InputSettings) -> bool:
    """Whether the note's address is this Binary's, and not that of one with its id elsewhere."""
    assert note.pointer
    server, home = note.pointer.server, set(map(server_name, settings.fhir_base))
    if server and binary.server:
        return server == binary.server or {server, binary.server} <= home
    return note.pointer.is_local or server in home or binary.note_id == note.note_id


def _differ(first: Person, second: Person) -> bool:
    systems = first.identifiers.keys() & second.identifiers.keys()
    shared = [bool(set(first.identifiers[s]) & set(second.identifiers[s])) for s in systems]
    births = first.birth == second.birth if first.birth and second.birth else None
    names = bool(set(first.names) & set(second.names)) if first.names and second.names else None
    if any(shared):  # A name or a birth date may have been corrected, but hardly both.
        return births is False and names is False
    if shared or False in (births, names):
        return True
    addresses = _address(first), _address(second)
    return all(addresses) and addresses[0] != addresses[1] and not (births and names)


def _address(source: Note | Person) -> str:
    return (source.version or Version()).address
