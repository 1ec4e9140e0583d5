"""RTF to groups, control words and text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ehrqa.inputs.documents.limits import MAX_RTF_TOKENS, Budget

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?[0-9]{1,10})? ?"
    # The second byte of a two-byte character may be written as a letter.
    r"|(?P<hex>(?:\\'[0-9a-fA-F]{2}[\r\n]*)++)(?P<trail>[@-\[\]-z|~])?"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_SYMBOLS = {"\\": "\\", "{": "{", "}": "}", "~": " ", "_": "-"}
CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emspace": " ", "enspace": " ", "qmspace": " ", "bullet": "•"},
    **{"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’"},
    **{"ldblquote": "“", "rdblquote": "”"},
}


class Token(NamedTuple):
    word: str  # a control word, a brace, "*", or "" for text
    number: int = 1
    text: str | bytes = ""  # Bytes wait for the font's code page.


def tokens(rtf: str, *, decoded: bool) -> Iterator[Token]:
    """Unless `decoded`, each character of `rtf` stands for a byte."""
    budget, position = Budget(MAX_RTF_TOKENS), 0
    while match := _TOKEN.match(rtf, position):
        budget.spend()
        position = match.end()
        if match["word"] == "bin":
            position += max(int(match["number"] or 0), 0)
        elif match["word"] or match["brace"]:
            yield Token(match["word"] or match["brace"], int(match["number"] or 1))
        elif match["hex"]:
            text = match["hex"].replace("\\'", "")
            yield Token("", text=bytes.fromhex(text) + (match["trail"] or "").encode())
        elif match["text"]:
            if text := match["text"].replace("\r", "").replace("\n", ""):
                yield Token("", text=text if decoded else text.encode("latin-1"))
        elif match["symbol"] in _SYMBOLS:
            yield Token("", text=_SYMBOLS[match["symbol"]])
        else:
            yield Token("par" if match["symbol"] in "\r\n" else match["symbol"])
