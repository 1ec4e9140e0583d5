"""Asking a model for JSON, and reading it."""

import json
from contextlib import suppress
from typing import Any

from ehrqa.engines.protocol import Reply
from ehrqa.engines.thinking import without_thinking

Schema = dict[str, Any]


def object_of(**properties: Schema) -> Schema:
    """As strict servers want it: every field required, and no other allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def one_of(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def read_json(reply: Reply) -> Any:
    """None if there is none. A server that ignores the schema may add thinking or a code fence."""
    with suppress(ValueError, RecursionError):
        return json.loads(reply.text)
    text = without_thinking(reply.text, cut=reply.cut)
    with suppress(ValueError, RecursionError):
        return json.loads(text[text.index("{") : text.rindex("}") + 1])
    return None
