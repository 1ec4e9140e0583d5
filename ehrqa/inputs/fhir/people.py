"""Patient and RelatedPerson resources, as far as they tell who is who."""

from ehrqa.hashing import digest
from ehrqa.inputs.cells import as_text
from ehrqa.inputs.fhir.resources import Json, Resource, find, server_in, text_at, tokens
from ehrqa.inputs.sources import Person
from ehrqa.reasons import Skip


def read_person(resource: Resource) -> list[Person]:
    if resource.kind == "RelatedPerson":
        patient_id, sender = resource.party("patient")[1], f"RelatedPerson/{resource.id}"
        return (
            [Person(patient_id=patient_id, sender=sender, version=resource.version)]
            if patient_id
            else []
        )
    if resource.kind != "Patient":
        return []
    birth = text_at(resource.json, "birthDate")
    person = Person(
        patient_id=resource.id,
        version=resource.version,
        server=server_in(resource.full_url),
        left_out=Skip.DELETED if resource.is_deleted else None,
        identifiers=_identifiers(resource.json, "identifier"),
        names=[digest(words) for name in find(resource.json, "name") if (words := _words(name))],
        birth=birth and digest(birth),
    )
    return [person]


def read_author(message: Resource, subject_id: str) -> Person | None:
    """A sender without an id, unless the message itself shows that to be its subject."""
    if sender := message.contained.get(text_at(message.json, "sender.reference")):
        if sender.kind == "Patient":
            return read_person(sender)[0]
        stated = find(sender.json, "patient")
        if not stated or stated == find(message.json, "subject"):
            return None
        return Person(patient_id=sender.party("patient")[1] or "", sender=sender.kind)
    own = set(tokens(message.json, "sender.identifier"))
    url = text_at(message.json, "sender.reference")
    if message.party("sender")[0] != "Patient" or not (own or url):
        return None
    if own & {f"|{subject_id}", *tokens(message.json, "subject.identifier")}:
        return None
    return Person(patient_id="", identifiers=_identifiers(message.json, "sender.identifier"))


def _identifiers(json: Json, path: str) -> dict[str, list[str]]:
    identifiers: dict[str, list[str]] = {}
    for identifier in find(json, path):
        if value := text_at(identifier, "value"):
            identifiers.setdefault(text_at(identifier, "system"), []).append(digest(value))
    return identifiers


def _words(name: object) -> list[str]:
    parts = [*find(name, "given")[:1], *find(name, "family")] or find(name, "text")
    return sorted(" ".join(map(as_text, parts)).replace(",", " ").casefold().split())
