"""Patient and RelatedPerson resources, as far as they tell who is who."""

from ehrqa.hashing import digest
from ehrqa.inputs.cells import as_text
from ehrqa.inputs.fhir.resources import Resource, find, server_in, text_at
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
    identifiers: dict[str, list[str]] = {}
    for identifier in find(resource.json, "identifier"):
        if value := text_at(identifier, "value"):
            identifiers.setdefault(text_at(identifier, "system"), []).append(digest(value))
    birth = text_at(resource.json, "birthDate")
    person = Person(
        patient_id=resource.id,
        version=resource.version,
        server=server_in(resource.full_url),
        left_out=Skip.DELETED if resource.is_deleted else None,
        identifiers=identifiers,
        names=[digest(words) for name in find(resource.json, "name") if (words := _words(name))],
        birth=birth and digest(birth),
    )
    return [person]


def _words(name: object) -> list[str]:
    parts = [*find(name, "given")[:1], *find(name, "family")] or find(name, "text")
    return sorted(" ".join(map(as_text, parts)).replace(",", " ").casefold().split())
