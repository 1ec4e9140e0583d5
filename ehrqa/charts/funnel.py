"""How many notes there were, and what became of them."""

from collections import Counter
from typing import Self

from pydantic import Field

from ehrqa.reasons import Skip
from ehrqa.records import Record


class Funnel(Record):
    owned: int = 0  # notes, or rows of notes, that name a patient
    unowned: int = 0
    copies: int = 0  # FHIR resources, which may have other versions, and rows that name files
    pointers: int = 0  # needed notes whose text is in a Binary
    unasked: int = 0  # notes that no question needs
    read: int = 0  # notes that some question saw
    skipped: Counter[Skip] = Field(default_factory=Counter)
    cases: int = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + getattr(other, name) for name, value in self})
