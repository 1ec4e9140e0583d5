"""What a reader is given, what it gives back, and the limits that it works within."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ehrqa.reasons import Skip

MAX_BYTES = 32 << 20
MAX_CHARS = 2_000_000
MAX_NESTING = 128  # of elements, or of RTF groups
MAX_ELEMENTS = 500_000  # attributes count too
MAX_TAG_WORDS = 2_000
MAX_COLUMNS = 256
MAX_CSS_CHARS = 1_000_000
MAX_CSS_STEPS = 20_000_000  # selectors tried on elements
MAX_RTF_TOKENS = 2_000_000
MAX_ZIP_MEMBERS = 2_000
MAX_UNPACKED_BYTES = 32 << 20  # of the parts that are read, so not of pictures
MAX_EMBEDDED = 500
MAX_EMBEDDING_DEPTH = 2
MAX_PAGES = 500
MAX_PDF_INFLATED_BYTES = 64 << 20
MAX_PDF_PAGE_MARKS = 100_000
MAX_PDF_MEMORY_BYTES = 512 << 20
MAX_PDF_CPU_SECONDS = 60


class Unreadable(Exception):
    """It holds a reason and no more, so it is safe to log."""

    def __init__(self, reason: Skip) -> None:
        super().__init__(reason)
        self.reason = reason


class Labelled(NamedTuple):
    """A part of a text that has a security label."""

    label: str
    start: int
    end: int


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
    labelled: tuple[Labelled, ...] = ()  # the whole of it, or its sections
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


def check(amount: int, limit: int) -> None:
    if amount > limit:
        raise Unreadable(Skip.TOO_LARGE)


class Budget:
    """A limit on a running total."""

    def __init__(self, limit: int) -> None:
        self.left = limit

    def spend(self, amount: int = 1) -> None:
        check(amount, self.left)
        self.left -= amount


def reason_for(error: Exception) -> Skip:
    if isinstance(error, Unreadable):
        return error.reason
    return (
        Skip.TOO_LARGE
        if isinstance(error, MemoryError | RecursionError)
        else Skip.UNREADABLE_ATTACHMENT
    )
