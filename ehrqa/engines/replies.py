"""A reply as plain lines. Words are removed only where they are about the reply itself."""

import re
from collections.abc import Iterator

from ehrqa.engines.thinking import without_thinking
from ehrqa.records import one_line

# A sign before a number is content, not a bullet.
_BULLET = re.compile(r"\s*(?:(?:[-+>–](?! +\d)|[*•]|\d{1,2}[.)]) +)+")
_MARKDOWN = re.compile(r"```\w*|`|(?<!\[)\*\*(?!\])|^ *#+ +|\\(?=[\[\]|])")
_EMPHASIS = re.compile(r"(?<![\w*])([*_]|__)(?=[^\W_])([^*_]{1,200})(?<! )\1(?![\w*])")
_STYLE = r"(?:(?:final|revised|corrected|rewritten|short|brief|concise|cited|draft|\d+-word),? )*"
_SCOPE = (  # "Response to your question" is a preamble, and "Response to chemotherapy" is not.
    r"(?: (?:to|for) (?:the|your|this) (?:patient's )?(?:question|message)| for the patient"
    r"| \(?(?:(?:in|within|under|at most) ){0,2}\d+ words(?: or (?:less|fewer))?\)?"
    r"| with (?:citations|sources|ids)| in (?:plain|simple) \w+| of the (?:evidence|notes)"
    r"|,? (?:based on|using|from)(?: only)? (?:the|your)(?: provided| clinical)?"
    r" (?:evidence|notes?|records?)(?: provided)?)*"
)
_SUBJECT = r"(?-i:Your?|He|His|She|Her|It|They|Their|We|The|This|There|Yes|Wh[a-z]+|How)\b"
_PREAMBLE = re.compile(
    r"^(?:(?:sure|certainly|of course|okay)[,.!]\s*)?(?:"
    rf"(?:here(?: is|'s) (?:an?|the|my|your) )?{_STYLE}"
    rf"(?:answer{_SCOPE}:(?!\d)|summary{_SCOPE}:(?!\d| (?-i:[a-z])))"
    rf"|here(?: is|'s) (?:an?|the|my|your) {_STYLE}(?:question|response){_SCOPE}:(?!\d)"
    # Notes have these labels too, as in "Response: partial".
    rf"|{_STYLE}question:(?= (?-i:[A-Z]))|{_STYLE}response{_SCOPE}:(?= {_SUBJECT})"
    r")?\s*",
    re.I,
)
_ABOUT_THE_REPLY = re.compile(
    r"\b(?:here|based on|question|answer|summary|response|evidence|sources?|references?|citations?"
    r"|bibliography|footnotes|cited|notes?|sentences?|^from)\b(?! (?:of|to)\b)",
    re.I,
)
_LEAD_IN = re.compile(
    r"^(?:(?:based on|according to|from) [^,:]{1,40}, )?(?:here (?:is|are) |here's )?", re.I
)
_NOUN_ALONE = r"(?:Your|His|Her|Their|The)(?: \w+\b(?<!ed)){1,2}(?! ?[a-z])"
_WHOLE_SENTENCE = re.compile(rf"^(?!{_NOUN_ALONE}){_SUBJECT}|\b(?:is|are|was|were|has|have|had)\b")
_SOURCE = re.compile(r"(?:source|sentence|note|evidence) ?[\[【|\d]", re.I)
_LONGEST_HEADING = 80


def clean_lines(reply: str, *, cut: bool = False) -> list[str]:
    """The reply's lines, without thinking, control tokens, Markdown or a preamble."""
    lines: list[str] = []
    heading, heading_depth, list_open = "", 0, False
    for depth, line in _plain_lines(without_thinking(reply.replace("’", "'"), cut=cut)):
        # "Warfarin" means something else without the "Stopped:" above it.
        has_stop = bool(re.search(r"[.!?](?!\w)", line))
        is_first = bool(lines) and lines[-1].endswith(":")
        is_bare_item = depth == heading_depth == 0 and (is_first or (list_open and not has_stop))
        if line.endswith(":"):
            heading, heading_depth = _as_heading(line), depth
        elif heading and (depth > heading_depth or is_bare_item):
            list_open = depth == 0 and not has_stop
            if line[0].isalnum() and not (_WHOLE_SENTENCE.search(line) or _SOURCE.match(line)):
                if is_first:
                    lines.pop()
                line = f"{heading} {line}"
        else:
            heading = ""
        lines.append(line)
    return lines


def _as_heading(line: str) -> str:
    """Empty for a line that only introduces the reply."""
    words = _LEAD_IN.sub("", line)
    if not 1 < len(words) <= _LONGEST_HEADING or _ABOUT_THE_REPLY.search(words):
        return ""
    return words if words == line else words[0].upper() + words[1:]


def _plain_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, after how far its bullet sets it in."""
    for line in text.splitlines():
        line = _EMPHASIS.sub(r"\2", _MARKDOWN.sub("", line))
        depth = bullet.end() if (bullet := _BULLET.match(line)) else 0
        line = _PREAMBLE.sub("", one_line(line[depth:]))
        if re.search(r"[^\W_]", line):
            yield depth, line
