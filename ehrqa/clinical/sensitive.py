"""What a patient should not first learn from a draft, or a proxy should not read."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from ehrqa.clinical.vocabulary import spelled_out

SHIPPED_TERMS = Path(__file__).with_suffix(".toml")
_DENIED = re.compile(
    r"\b(?:no|not|without|negative for|free of|rules? out|ruled out)\b[^.;:]{0,50}$"
)


class SensitiveTerms(BaseModel):
    model_config = ConfigDict(extra="forbid")

    always: tuple[str, ...] = ()
    if_new: tuple[str, ...] = ()

    def found_in(self, draft: str, message: str) -> bool:
        if any(_mentions(self.always, draft)):
            return True
        known = {mention[0] for mention in _mentions(self.if_new, message) if _is_told(mention)}
        return any(
            mention[0] not in known and not _DENIED.search(mention.string, 0, mention.start())
            for mention in _mentions(self.if_new, draft)
        )


def _is_told(mention: re.Match[str]) -> bool:
    """ "Is it cancer?" does not show that they know."""
    return bool(
        re.search(r"\b(?:my|his|her|the|\w+'s)( \w+)? $", mention.string[: mention.start()][-40:])
    )


def _mentions(terms: tuple[str, ...], text: str) -> Iterator[re.Match[str]]:
    for form in dict.fromkeys([text.lower(), spelled_out(text).lower()]) if terms else ():
        yield from _pattern(terms).finditer(form)


@cache
def _pattern(terms: tuple[str, ...]) -> re.Pattern[str]:
    escaped = "|".join(re.escape(term.lower()) for term in terms if term.strip())
    wild = escaped.replace(r"\*", r"\w{0,30}").replace(r"\#", r"\d")
    return re.compile(rf"\b(?:{wild or '(?!)'})\b")
