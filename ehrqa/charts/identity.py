"""Whose text it is, and which copy counts. That is decided here for every format, with no guess."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from typing import Any, TypeVar

from ehrqa.config import InputSettings
from ehrqa.hashing import digest
from ehrqa.inputs.fhir.resources import server_name
from ehrqa.inputs.sources import (
    Binary,
    Claim,
    Note,
    Owner,
    Person,
    Pointer,
    Question,
    Source,
    Version,
)
from ehrqa.reasons import EXCLUDED, WITHDRAWN, Skip

S = TypeVar("S", bound=Source)
_MOST_PEOPLE = 200  # More distinct records than this under one id are not compared.


def newest(copies: Sequence[S]) -> list[S]:
    """The copies that no other is known to follow. More than one means that they disagree."""
    left = _latest(copies, lambda copy: copy.version and copy.version.number)
    left = _latest(left, lambda copy: copy.version and copy.version.updated)
    for reason in (*WITHDRAWN, *EXCLUDED):  # Where the order is unknown, these win.
        if gone := [copy for copy in left if copy.left_out is reason]:
            return gone[:1]
    distinct = {
        copy.model_dump_json(exclude={"version", "group", "problem"}): copy for copy in left
    }
    return [distinct[content] for content in sorted(distinct)]


def _latest(copies: Sequence[S], stamp: Callable[[S], Any]) -> list[S]:
    last = max((stamp(copy) for copy in copies if stamp(copy) is not None), default=None)
    return [copy for copy in copies if stamp(copy) in (None, last)]


def replaced(notes: Sequence[Note]) -> list[Note]:
    """Those that another of these notes says it replaces, or follows in a set of editions."""
    standing = [note for note in notes if note.left_out not in WITHDRAWN]
    # A withdrawn note replaces nothing itself, but what replaces it takes its place.
    withdrawn = {name: n for n in notes if n.left_out in WITHDRAWN for name in _names(n)}
    names: set[str] = set()
    for note in standing:  # It grows.
        own = set(note.replaces) - _names(note)
        standing += [withdrawn.pop(name) for name in own if name in withdrawn]
        names |= own
    last = dict(sorted(note.edition for note in standing if note.edition))
    return [
        note
        for note in notes
        if names & _names(note) or (note.edition and note.edition[1] < last.get(note.edition[0], 0))
    ]


def _names(note: Note) -> set[str]:
    return {note.note_id, *note.other_names}


def question_key(question: Question) -> str | None:
    """Which notes a question needs. A patient_id always decides, so a note_id can only narrow."""
    if question.failure or question.note or question.sentences:
        return None
    if question.patient_id:
        return patient_key(question.patient_id)
    return f"note:{question.note_id}" if question.note_id else None


def note_keys(note: Note) -> list[str]:
    owner = [patient_key(note.patient_id), likeness_key(note.patient_id)] if note.patient_id else []
    # A question that names a replaced note must learn of its replacement.
    names = names_of(note).union(*map(_spellings, note.replaces))
    return owner + [f"note:{name}" for name in names]


def person_key(person: Person) -> str:
    return person.sender or patient_key(person.patient_id)


def patient_key(patient_id: str) -> str:
    return f"patient:{patient_id.removeprefix('Patient/')}"


def likeness_key(patient_id: str) -> str:
    """The same for ids that differ only in case. They are never merged, but a case warns."""
    return f"like-{patient_key(patient_id).casefold()}"


def merged_with(key: str, people: Mapping[str, Sequence[Person]]) -> list[str]:
    """The other keys of one patient, by the links of each Patient's newest version."""
    linking = (own for own in people.values() if any(person.same_as for person in own))
    links = [
        {person_key(person), *map(patient_key, person.same_as)}
        for own in linking
        for person in newest(own)
    ]
    found = {key}
    while more := {other for link in links if link & found for other in link} - found:
        found |= more
    return sorted(found - {key})


def names_of(note: Note) -> set[str]:
    return _spellings(note.note_id)


def settle_copies(copies: Sequence[Note]) -> list[Note]:
    """What stands of the FHIR resources that share an id, or of the rows that name one file."""
    if copies[0].file:
        is_shared = len({row.patient_id for row in copies}) > 1
        return [
            row.without_text(Skip.SEVERAL_PATIENTS) if is_shared and not row.left_out else row
            for row in copies
        ]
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
    binary: Binary, claims: Sequence[Claim], settings: InputSettings
) -> Callable[[Note], Skip | None]:
    """Says why this Binary is not known to be a note's. `claims` all name its id."""
    home = set(map(server_name, settings.fhir_base))
    own = [claim for claim in claims if _means(claim.pointer, claim.note_id, binary, home)]
    patients = {name: claim.patient_id for claim in own for name in _spellings(claim.note_id)}
    is_contested = len({claim.patient_id for claim in own}) > 1
    excluded = min((c.left_out for c in own if c.left_out and c.left_out in EXCLUDED), default=None)

    def refusal(note: Note) -> Skip | None:
        [pointer] = note.pointers
        if not _means(pointer, note.note_id, binary, home):
            return Skip.EXTERNAL_URL
        if not binary.owner:
            return Skip.BINARY_AMBIGUOUS if is_contested else excluded
        servers = {note.server} if note.server else {binary.server, pointer.server}
        is_own = _is_own(note, binary.owner, patients, servers, home)
        return excluded if is_own else Skip.OTHER_PATIENT

    return refusal


def note_refusal(
    note: Note, people: Sequence[Person], asked: Collection[str], settings: InputSettings
) -> Skip | None:
    """Whether a document says that it is someone else's. `asked` are the keys of all questions."""
    home = set(map(server_name, settings.fhir_base))
    itself: dict[str, str | None] = dict.fromkeys(names_of(note), note.patient_id)
    if not all(_is_own(note, owner, itself, {note.server}, home) for owner in note.owners):
        return Skip.OTHER_PATIENT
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
    if question.author and not _is_vouched_for(question.author, question, patients):
        return True
    distinct = {(_address(p), str(p.identifiers), str(p.names), p.birth): p for p in patients}
    pairs = combinations(distinct.values(), 2)
    return len(distinct) > _MOST_PEOPLE or any(_differ(*pair) for pair in pairs)


def _spellings(note_id: str) -> set[str]:
    """A FHIR note also answers to its bare id."""
    kind, _, bare = note_id.partition("/")
    return {note_id, bare} if kind in ("DocumentReference", "DiagnosticReport") else {note_id}


def _means(pointer: Pointer, note_id: str, binary: Binary, home: set[str]) -> bool:
    """Whether a note's address is this Binary's, and not that of one with its id elsewhere."""
    if pointer.server and binary.server:
        return pointer.server == binary.server or {pointer.server, binary.server} <= home
    names_note = binary.owner and f"{binary.owner.kind}/{binary.owner.id}" == note_id
    return pointer.is_local or pointer.server in home or bool(names_note)


def _is_own(
    note: Note, owner: Owner, patients: dict[str, str | None], servers: set[str], home: set[str]
) -> bool:
    """`patients` are those of the notes that the owner may be. `servers` may be the note's."""
    if owner.kind == "Patient":
        is_here = owner.server in {"", *servers} or {owner.server, note.server} - {""} <= home
        return is_here and owner.id == note.patient_id
    name = f"{owner.kind}/{owner.id}" if owner.kind else owner.id
    return patients.get(name, name) == note.patient_id


def _is_vouched_for(author: Person, question: Question, patients: Sequence[Person]) -> bool:
    """Whether a sender without an id is the question's patient, or that patient's relative."""
    if author.sender:
        return author.patient_id == question.patient_id
    return any(
        not _differ(author, known)
        and (author.identifiers.keys() & known.identifiers.keys() or (author.names and known.names))
        for known in patients
    )


def _differ(first: Person, second: Person) -> bool:
    systems = first.identifiers.keys() & second.identifiers.keys()
    shared = [bool(set(first.identifiers[s]) & set(second.identifiers[s])) for s in systems]
    births = first.birth == second.birth if first.birth and second.birth else None
    names = bool(set(first.names) & set(second.names)) if first.names and second.names else None
    # One thing may have been corrected, but hardly two. What they share may be a placeholder.
    if any(shared):
        return [births, names, all(shared)].count(False) > 1
    if shared or False in (births, names):
        return True
    addresses = _address(first), _address(second)
    return all(addresses) and addresses[0] != addresses[1] and not (births and names)


def _address(source: Note | Person) -> str:
    return (source.version or Version()).address
