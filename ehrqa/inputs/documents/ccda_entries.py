"""The notes that a C-CDA embeds in its entries, or as its whole body."""

import base64
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from ehrqa.inputs.documents.document import Unreadable
from ehrqa.inputs.documents.limits import Budget
from ehrqa.inputs.documents.xml_tree import attribute
from ehrqa.reasons import Skip

_NOTE_ACTIVITY = "templateId[@root='2.16.840.1.113883.10.20.22.4.202']"
_WINDOW_BITS = {"DF": -15, "ZL": 15, "GZ": 31}


def acts_in(element: Element, live: bool) -> Iterator[tuple[Element, bool]]:
    """All that is in an entry and may hold a note, and whether it still stands."""
    live &= attribute(element, "statusCode", "code").lower() != "nullified"
    if any(child.tag in ("text", "value") for child in element):
        yield element, live
    for child in element:
        if child.tag not in ("text", "value"):
            yield from acts_in(child, live)


def target(act: Element) -> str:
    return attribute(act, "text/reference", "value").removeprefix("#")


def is_note(data: Element, act: Element) -> bool:
    """Other entries are codes for what the narrative says."""
    encoded = "mediaType" in data.attrib or data.get("representation") == "B64"
    noted = data.tag == "text" and act.find(_NOTE_ACTIVITY) is not None
    held = len(data) > len(data.findall("reference")) or "".join(data.itertext()).strip()
    if held:
        return noted or (encoded and data.tag in ("text", "value"))
    return noted and is_elsewhere(data)


def is_elsewhere(data: Element) -> bool:
    return attribute(data, "reference", "value")[:1] not in ("", "#")


def unpack(data: Element, budget: Budget) -> tuple[bytes, str]:
    """The bytes and their content type."""
    media_type = data.get("mediaType", "text/plain")
    text = (data.text or "") + "".join(
        (child.tail or "")
        if child.tag in ("reference", "thumbnail")
        else tostring(child, "unicode")
        for child in data
    )
    if data.get("representation") != "B64":
        return text.strip().encode(), media_type.partition(";")[0] + ";charset=utf-8"
    try:
        raw = base64.b64decode("".join(text.split()), validate=True)
        if compression := data.get("compression"):
            inflater = zlib.decompressobj(_WINDOW_BITS[compression])
            raw = inflater.decompress(raw, budget.left + 1)
            budget.spend(len(raw))
            if not inflater.eof:
                raise ValueError
    except (ValueError, KeyError, zlib.error):
        raise Unreadable(Skip.UNREADABLE_ATTACHMENT) from None
    charset = data.get("charset")
    return raw, f"{media_type};charset={charset}" if charset else media_type
