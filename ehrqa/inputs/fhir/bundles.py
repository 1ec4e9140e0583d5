"""Resources from NDJSON, Bundles and single files."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ehrqa.errors import InputError
from ehrqa.inputs.fhir.resources import MALFORMED, Json, Resource, find, literal, text_at, tokens
from ehrqa.inputs.text_files import read_json_records
from ehrqa.storage import Location

_READ_TYPES = ("DocumentReference", "DiagnosticReport", "Binary", "Communication", "Patient")
_SEARCHED_TYPE = re.compile(r"(?:.*/)?([A-Z][a-z][A-Za-z]+)")


def read_resources(file: Location) -> Iterator[tuple[int, Resource | None]]:
    """Each resource with its line, out of any Bundles. A corrupt one is None."""
    for line, record in read_json_records(file, "utf-8"):
        for resource in _unbundle(Resource(record or {})):
            yield line, resource


def _unbundle(resource: Resource) -> Iterator[Resource | None]:
    if resource.kind != "Bundle":
        yield resource if resource.kind else None
        return
    neighbours: dict[str, Resource] = {}
    bundles = (*resource.bundles, resource.json)
    members = []
    for entry in find(resource.json, "entry"):
        body = entry.get("resource") if isinstance(entry, dict) else entry
        if isinstance(entry, dict) and (deletion := _deletion(entry, resource.json)):
            members.append(deletion)
        elif isinstance(entry, dict) and isinstance(body, dict):
            members.append(Resource(body, str(entry.get("fullUrl") or ""), neighbours, bundles))
        elif body is not None:
            members.append(Resource({}))
    for member in members:
        for address in _addresses(member):
            first = neighbours.setdefault(address, member)
            if _name(first) != _name(member):
                # Two resources claim one address, so a reference to it names neither.
                neighbours[address] = Resource({"resourceType": "Ambiguous"})
    for member in members:
        yield from _unbundle(member)


def _name(resource: Resource) -> tuple[str, object]:
    return resource.kind, resource.json.get("id") or resource.full_url or id(resource)


def _addresses(resource: Resource) -> list[str]:
    """Its fullUrl, and for a Patient the searches by identifier that find it."""
    found: list[str] = []
    with suppress(*MALFORMED):
        found = tokens(resource.json, "identifier") if resource.kind == "Patient" else []
    searches = [name for token in found for name in (token, token.partition("|")[2])]
    return [*filter(None, [resource.full_url]), *(f"Patient?identifier={s}" for s in searches)]


def _deletion(entry: Json, bundle: Json) -> Resource | None:
    """As a bulk export's `deleted` files and a history Bundle list them."""
    try:
        if text_at(entry, "request.method").strip().upper() != "DELETE":
            return None
    except MALFORMED:
        return None
    with suppress(*MALFORMED):
        kind, deleted_id = _deleted(entry)
        if kind and kind not in _READ_TYPES:
            return Resource({"resourceType": "Unrelated"})
        if deleted_id:
            meta = {
                "versionId": text_at(entry, "response.etag").strip('W/"'),
                "lastUpdated": text_at(entry, "response.lastModified")
                or text_at(bundle, "meta.lastUpdated"),
            }
            return Resource({"resourceType": kind, "id": deleted_id, "meta": meta}, is_deleted=True)
    raise InputError(
        "a Bundle deletes by a search, or by an address without a type, which cannot be applied; "
        "name each as TYPE/ID"
    )


def _deleted(entry: Json) -> tuple[str, str | None]:
    """The type and id, as far as the entry tells them."""
    path, is_search, _ = text_at(entry, "request.url").strip().partition("?")
    path = path.rstrip("/")
    if (last := path.rpartition("/")[2]) in _READ_TYPES:
        return last, None
    if (named := literal(path))[1]:
        return named
    if is_search and (searched := _SEARCHED_TYPE.fullmatch(path)):
        return searched[1], None
    if kind := text_at(entry, "resource.resourceType"):
        return kind, text_at(entry, "resource.id")
    return literal(text_at(entry, "fullUrl"))
