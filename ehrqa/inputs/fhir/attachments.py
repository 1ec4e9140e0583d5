"""The text of an attachment or a Binary. No URL is ever fetched."""

import base64

from ehrqa.inputs.documents import Document, Unreadable, read_document
from ehrqa.inputs.fhir.resources import Json, text_at
from ehrqa.reasons import Skip


def media_type(attachment: Json) -> str:
    return text_at(attachment, "contentType").partition(";")[0].strip().lower()


def read_inline(attachment: Json) -> Document | Skip:
    if not (data := text_at(attachment, "data")):
        if text_at(attachment, "url"):
            return Skip.EXTERNAL_URL
        return Skip.NO_TEXT if "data" in attachment else Skip.UNREADABLE_ATTACHMENT
    try:
        raw = base64.b64decode("".join(data.split()), validate=True)
        return read_document(raw, text_at(attachment, "contentType"))
    except ValueError:
        return Skip.UNREADABLE_ATTACHMENT
    except Unreadable as fault:
        return fault.reason
