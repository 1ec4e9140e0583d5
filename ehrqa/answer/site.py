"""A site's own greeting, closing and standard lines. No model writes or changes them."""

import re
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from ehrqa.clinical.language import language_of
from ehrqa.records import AnswerSentence, Case, Route, one_line

_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Annotated[_Text, Field(min_length=1)]
    when: list[_Word] = []  # starts of words in the message; with none, it ends every reply

    def is_asked_for(self, message: str) -> bool:
        return any(re.search(rf"\b{re.escape(word)}", message, re.I) for word in self.when)


class _Wording(BaseModel):
    model_config = ConfigDict(extra="forbid")

    greeting: _Text = ""
    closing: _Text = ""
    lines: dict[str, _Line] = {}


class SiteText(_Wording):
    spanish: _Wording | None = None

    def add_to(self, case: Case, *, is_reply: bool) -> None:
        """Around a written reply. An administrative message gets the lines that it asks for."""
        message = one_line(case.message)
        own = self.spanish if self.spanish and language_of(message) == "spanish" else self
        lines = own.lines.values()
        if case.route is Route.ADMINISTRATIVE and any(one.is_asked_for(message) for one in lines):
            case.method = "standard"
        elif not (is_reply and case.method == "written"):
            return
        standard = [line.text for line in lines if line.is_asked_for(message) or not line.when]
        case.answer = [*_marked(own.greeting), *case.answer, *_marked(*standard, own.closing)]


def _marked(*texts: str) -> list[AnswerSentence]:
    return [AnswerSentence(text=text, citations=[], check="site") for text in texts if text]
