"""What a C-CDA's header says of the document."""

import re
from datetime import datetime
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents.document import Document, Unreadable
from ehrqa.inputs.documents.xml_tree import attribute
from ehrqa.reasons import Skip

_TIME = re.compile(r"(\d{8})(?:(\d\d(?:\d\d){0,2})(?:\.\d+)?)?([+-]\d{4})?")
_CARE = ("componentOf/encompassingEncounter", "documentationOf/serviceEvent")


def header(root: Element) -> Document:
    """A document that has no text yet."""
    if len(root.findall("recordTarget/patientRole")) > 1 or len(root.findall("recordTarget")) > 1:
        raise Unreadable(Skip.SEVERAL_PATIENTS)
    # The end comes first: a summary's period of care may begin at birth.
    care = (
        _iso(attribute(root, f"{event}/effectiveTime{bound}", "value"))
        for event in _CARE
        for bound in ("", "/high", "/low")
    )
    codes = [*root.findall("code"), *root.findall("code/translation")]
    types = (code.get(name, "").strip() for code in codes for name in ("code", "displayName"))
    replaced = _ids(root, "relatedDocument[@typeCode='RPLC']/parentDocument/id")
    return Document(
        "",
        patient_ids=_ids(root, "recordTarget/patientRole/id"),
        care_date=next(filter(None, care), ""),
        filed_date=_iso(attribute(root, "effectiveTime", "value")),
        types=tuple(dict.fromkeys(filter(None, types))),
        confidentiality=attribute(root, "confidentialityCode", "code"),
        set_id=next(map(_token, _ids(root, "setId")), ""),
        version=attribute(root, "versionNumber", "value"),
        document_id=next(map(_token, _ids(root, "id")), ""),
        replaces=tuple(map(_token, replaced)),
    )


def _ids(root: Element, path: str) -> tuple[tuple[str, str], ...]:
    # An unknown id may still name its system, and every such patient would share it.
    known = (found for found in root.iterfind(path) if "nullFlavor" not in found.attrib)
    pairs = ((found.get("root", "").strip(), found.get("extension", "").strip()) for found in known)
    return tuple(pair for pair in pairs if any(pair))


def _token(pair: tuple[str, str]) -> str:
    return "|".join(pair).removesuffix("|")


def _iso(value: str) -> str:
    """Empty unless it names a real day."""
    if not (match := _TIME.fullmatch(value)):
        return ""
    day, time, offset = match.groups("")
    try:
        moment = datetime.fromisoformat(f"{day}T{time:0<6}{offset}")
    except ValueError:
        return ""
    return moment.isoformat() if time else moment.date().isoformat()
