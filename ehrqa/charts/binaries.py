"""A note whose text is in FHIR Binaries. Each of its forms travels alone, and they meet again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from ehrqa.charts.identity import binary_refusal, newest
from ehrqa.config import InputSettings
from ehrqa.hashing import digest
from ehrqa.inputs.facts import UNNAMED
from ehrqa.inputs.fhir.content import best_form
from ehrqa.inputs.note_text import with_document
from ehrqa.inputs.sources import Binary, Claim, Form, Note
from ehrqa.reasons import EXCLUDED, Skip
from ehrqa.records import one_line

Choose = Callable[[Note], Binary | Skip]


def claims_of(notes: Iterable[Note]) -> Iterator[Claim]:
    for n in notes:
        for pointer in n.claims:
            yield Claim(
                pointer=pointer, note_id=n.note_id, patient_id=n.patient_id, left_out=n.left_out
            )


def forms_of(note: Note) -> Iterator[Note]:
    """One with each pointer, and one with any text of its own."""
    if note.fact or not note.pointers:
        yield note
        return
    whole = digest(note.model_dump_json())
    note = note.but(claims=[])
    if note.text and note.form:
        form = note.form.but(of=whole)
        yield note.but(pointers=[], form=form)
    for pointer in note.pointers:
        own = {"pointers": [pointer], "text": "", "lost_part": pointer.lost_part}
        yield note.but(**own | {"form": Form(of=whole, rank=pointer.rank)})


def binary_chooser(
    binaries: Iterable[Binary], claims: Iterable[Claim], settings: InputSettings
) -> Choose:
    copies: defaultdict[str, list[Binary]] = defaultdict(list)
    claiming: defaultdict[str, list[Claim]] = defaultdict(list)
    for binary in binaries:
        copies[binary.binary_id].append(binary)
    for claim in claims:
        claiming[claim.pointer.binary_id].append(claim)

    @cache  # Thousands of notes may share a Binary.
    def chooser(binary_id: str) -> Choose:
        binary = _standing(copies[binary_id])
        if isinstance(binary, Skip):
            return lambda _: binary
        if binary_id.startswith("Medication/"):  # It names a drug, and many patients share it.
            return lambda _: binary.left_out or binary
        refusal = binary_refusal(binary, claiming[binary_id], settings)
        return lambda note: refusal(note) or binary.left_out or binary

    return lambda note: chooser(note.pointers[0].binary_id)(note)


def with_binary(note: Note, binary: Binary, settings: InputSettings) -> Note:
    if binary.document and note.fact:
        name = one_line(binary.document.text)
        return note.but(
            pointers=[], text=note.text.replace(UNNAMED, name), fact=note.fact.but(name=name)
        )
    if binary.document:
        note = note.but(pointers=[], security_labels=note.security_labels + binary.security_labels)
        return with_document(note, binary.document, settings)
    return note.without_text(binary.left_out or Skip.UNREADABLE_ATTACHMENT)


def join_forms(notes: Sequence[Note]) -> list[Note]:
    forms: defaultdict[str, list[tuple[Form, Note]]] = defaultdict(list)
    for note in notes:
        if note.form:
            forms[note.form.of].append((note.form, note))
    joined = (_best(sorted(own, key=lambda pair: pair[0].rank)) for own in forms.values())
    return [*(note for note in notes if not note.form), *joined]


def _standing(copies: Sequence[Binary]) -> Binary | Skip:
    standing = newest(copies)
    if not standing or standing[0].left_out is Skip.DELETED:
        return Skip.BINARY_NOT_FOUND
    if standing[0].left_out in (Skip.EXCLUDED_LABEL, Skip.CONFIDENTIAL):
        return standing[0].left_out
    addresses = {copy.version.address for copy in copies if copy.version} - {""}
    if len(standing) > 1 or (len(addresses) > 1 and len({copy.content for copy in copies}) > 1):
        return Skip.BINARY_AMBIGUOUS  # Either might be another patient's.
    return standing[0]


def _best(forms: list[tuple[Form, Note]]) -> Note:
    unread = [note for _, note in forms if note.left_out]
    # What is true of one form is true of its twins.
    for reason in (*EXCLUDED, Skip.OTHER_PATIENT):
        if barred := [note for note in unread if note.left_out is reason]:
            return barred[0]
    if whole := [note for form, note in forms if note.text and not form.is_summary]:
        return best_form(whole)
    lost = next((note for note in unread if note.left_out and note.left_out.is_gap), unread[0])
    summary = next((note for _, note in forms if note.text), None)  # It is better than nothing.
    return summary.but(lost_part=lost.left_out) if summary else lost
