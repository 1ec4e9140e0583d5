"""What a reader is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ehrqa.reasons import Skip


class Unreadable(Exception):
    """It holds a reason and no more, so it is safe to log."""

    def __init__(self, reason: Skip) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Document:
    text: str
    partial: bool = False
    has_strikes: bool = field(default=False, compare=False)  # markup that strikes text
    # The rest is what a C-CDA's header states. Its own ids are `root|extension`, or `root`.
    patient_ids: tuple[tuple[str, str], ...] = ()
    care_date: str = ""
    filed_date: str = ""
    types: tuple[str, ...] = ()
    confidentiality: str = ""
    set_id: str = ""
    version: str = ""
    document_id: str = ""
    replaces: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    data: bytes
    charset: str | None  # as labelled
    encoding: str  # for text whose label names none
    read_embedded: Callable[[bytes, str], Document]

    def decoded(self) -> str:
        text = self.data.decode(self.charset or self.encoding).removeprefix("\ufeff")
        if "\0" in text:
            raise Unreadable(Skip.UNREADABLE_ATTACHMENT)
        return text
