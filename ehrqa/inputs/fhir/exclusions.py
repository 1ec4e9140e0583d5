"""Whether the settings exclude a resource."""

from ehrqa.config import InputSettings
from ehrqa.inputs.fhir.resources import Json, Resource, find, text_at
from ehrqa.inputs.sources import is_listed
from ehrqa.reasons import Skip


def exclusion(resource: Resource, settings: InputSettings) -> Skip | None:
    if settings.exclude_security_labels:
        labels = _concept_names(resource.json, "securityLabel")
        for json in (resource.json, *resource.bundles):
            labels += _coding_names(find(json, "meta.security"))
        if is_listed(labels, settings.exclude_security_labels):
            return Skip.EXCLUDED_LABEL
    if settings.exclude_types:
        types = _concept_names(resource.json, "type", "code", "category")
        if is_listed(types, settings.exclude_types):
            return Skip.EXCLUDED_TYPE
    return None


def _concept_names(json: Json, *elements: str) -> list[str]:
    concepts = [concept for element in elements for concept in find(json, element)]
    codings = [coding for concept in concepts for coding in find(concept, "coding")]
    # A bare Coding in place of a CodeableConcept must not slip past an exclusion.
    return [text_at(concept, "text") for concept in concepts] + _coding_names(codings + concepts)


def _coding_names(codings: list[Json]) -> list[str]:
    names = []
    for coding in codings:
        code = text_at(coding, "code")
        names += [code, text_at(coding, "display"), f"{text_at(coding, 'system')}|{code}"]
    return names
