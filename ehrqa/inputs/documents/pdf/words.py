"""Words that were broken at the end of a line."""

import re

_BROKEN = re.compile(r"(?<![\w-])([\w-]*\w)([-‐\xad])\n(\w\S*) ?\n?")
_COMPOUNDS = {
    *("beta", "follow", "full", "half", "high", "left", "long", "low", "non", "once", "right"),
    *("self", "short", "twice", "well", "x"),
}
_ENDINGS = {
    *("acting", "based", "dependent", "dose", "free", "induced", "like", "negative", "old"),
    *("positive", "related", "release", "sided", "term", "up"),
}


def unwrapped(text: str) -> str:
    """Moves each such word's end up a line. With no dictionary, the text itself is the guide."""
    words = set(re.findall(r"[\w-]+", text.lower()))

    def mend(match: re.Match[str]) -> str:
        start, hyphen, rest = match.groups()
        end = re.split(r"[^\w-]", rest)[0]
        if end in ("and", "or", "to"):  # "pre- and post-operative"
            return match[0]
        compound = (
            not (start.isalpha() and end.isalpha() and start[-1].islower() == end[0].islower())
            or start.lower() in _COMPOUNDS
            or end in _ENDINGS
            or f"{start}-{end}".lower() in words
        )
        keep = hyphen != "\xad" and compound and (start + end).lower() not in words
        ended = "\n" if match[0][-1].isspace() else ""
        return start + ("-" if keep else "") + rest + ended

    return _BROKEN.sub(mend, text).replace("\xad", "-")
