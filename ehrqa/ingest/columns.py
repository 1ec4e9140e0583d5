"""Which column of a table holds which field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ehrqa.errors import InputError
from ehrqa.storage import Location

_NAME = re.compile(r"[^\W\d][\w.:#()/-]*( [\w.:#()/-]+){0,3}")
_LONGEST_NAME = 48


def plain(name: str) -> str:
    """The same for `Case ID`, `caseId` and `case_id`."""
    return re.sub(r"[\W_]+", "", name).casefold() or name.strip()


def is_name(text: str) -> bool:
    """Whether this could be a column's name. Anything else may be patient text."""
    return len(text) <= _LONGEST_NAME and bool(_NAME.fullmatch(text.strip()))


@dataclass(frozen=True)
class Columns:
    names: dict[str, str]  # by field; a field that is ignored is absent
    required: list[tuple[str, ...]]  # one field of each group must be there
    setting: str  # where the user maps them
    mapped: list[tuple[str]]  # The header needs these too, though a row may leave them out.

    def missing(self, header: Sequence[str]) -> list[str]:
        found = set(map(plain, header))
        present = {field for field, name in self.names.items() if plain(name) in found}
        groups = (*self.required, *self.mapped)
        return list(dict.fromkeys(group[0] for group in groups if present.isdisjoint(group)))

    def locate(self, file: Location, header: Sequence[str]) -> dict[str, int]:
        if self.missing(header):
            raise self.refusal(file, header)
        found = [plain(name) for name in header]
        for name in self.names.values():
            if found.count(plain(name)) > 1:
                raise InputError(f"{file} has more than one column named {name}; keep one")
        return {
            field: found.index(plain(name))
            for field, name in self.names.items()
            if plain(name) in found
        }

    def refusal(self, file: Location, header: Sequence[str]) -> InputError:
        missing = self.missing(header)
        wanted = ", ".join(self.names.get(field, field) for field in missing)
        if not header:
            return InputError(
                f"{file} has no header row that names its columns (missing: {wanted}). "
                f"Add one, or map the names that it has with --set {self.setting}.{missing[0]}=NAME"
            )
        found = ", ".join(name.strip() if is_name(name) else "(not shown)" for name in header[:100])
        cure = f"Rename one, or map it with --set {self.setting}.{missing[0]}=NAME"
        if self.setting == "input.note_columns" and "type" in missing:
            cure += ". Without it, input.exclude_types cannot be applied"
        return InputError(f"{file} has no column {wanted}. Columns found: {found}. {cure}")
