"""Which column of a table holds which field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from ehrqa.errors import InputError
from ehrqa.storage import Location

IDS = ("case_id", "note_id", "patient_id")  # The first that a table has is its rows' own.
UNREAD = "unread "  # starts the field of a column that seems to name the patient
FREE_TEXT = (
    "question",
    "narrative",
    "subject",
    "note",
    "sentences",
    "text",
    "type",
    "path",
    "name",
    "detail",
)
_NAME = re.compile(r"[^\W\d][\w.:#()/-]*( [\w.:#()/-]+){0,3}")
_LONGEST_NAME = 48
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COLUMN_WORD = re.compile(
    "account|asked|at|author|body|case|category|chart(time|date)?|class|code|concept|contents?"
    "|created|csn|date(time)?|department|doc(ument)?|dt(tm)?|enc(ounter)?|filed?|from|hadm"
    "|id(entifier)?|index|key|line|member|message|mrn|msg|name|narrative|no|notes?|num(ber)?"
    "|pat(h|ient)?|person|pid|provider|pt|query|question|received|report|row|sender|sent(ences)?"
    "|seq|service|source|status|subject|text|ticket|time(stamp)?|title|to|type|value|visit",
    re.I,
)
_SNAKE_CASE = re.compile(r"[a-z][a-z\d]*(_[a-z\d]+)+|[A-Z][A-Z\d]*(_[A-Z\d]+)+")
_WHEN = "(date|datetime|timestamp|dttm|(?<=.)(time|at|on|dt))"
_OTHER_NAMES = {  # as `plain` gives them
    "narrative": re.compile("(patient|portal)?(message|msg)(text|txt|body|content)?|body"),
    "subject": re.compile("(message|msg)subject|subjectline"),
    "asked_at": re.compile(rf"(sent|received|created|(message|msg)(sent)?){_WHEN}|sent|{_WHEN}"),
    "date": re.compile(
        rf"(note|chart|service|visit|encounter|document|report|result|created){_WHEN}|{_WHEN}"
        "|dateofservice"
    ),
    "status": re.compile("(note|doc|document|report|result|order)status(cname)?"),
    "unsigned": re.compile("unsignedyn"),
    "thread_id": re.compile("conversationid"),
}
_LAST_RESORT = ("narrative", re.compile("text|content"))
_NUMBERED = "(id|identifier|no|nr|nbr|num|number)"
_PATIENT_COLUMN = re.compile(
    r".*(mrn|medicalrecord|medrec|nhs(no|num)|empi|socialsecurity).*"
    rf"|(pid|mpi|ssn|icn|dfn|urn?|chi|nhi|ihi){_NUMBERED}?|(chart|enterprise){_NUMBERED}+"
    r"|(hospital|unit|medicare|medicaid|healthcard)(no|nr|nbr|num|number)"
    r"|(\w*patient|pat|pt|person|member|client|resident|beneficiary|bene|(?=subject.)subject)"
    rf"({_NUMBERED}|key|[spf]k|sid|icn|ien|dfn|ssn|mpi|ref|reference|uu?id|guid|code|name|durable"
    r"|sourcevalue|account|acct|external|internal|enterprise|master|hash)*"
)


def plain(name: str) -> str:
    """The same for `Case ID`, `caseId` and `case_id`."""
    return re.sub(r"[\W_]+", "", name).casefold() or name.strip()


def is_name(text: str) -> bool:
    """Whether this could be a column's name. Anything else may be patient text."""
    return len(text) <= _LONGEST_NAME and bool(_NAME.fullmatch(text.strip()))


def is_column_words(text: str) -> bool:
    """Whether it is made only of words that name columns, so that showing it gives nothing away."""
    words = _WORD.findall(text)
    return is_name(text) and bool(words) and all(map(_COLUMN_WORD.fullmatch, words))


@lru_cache(maxsize=64)
def patient_column(header: tuple[str, ...]) -> str | None:
    """One that looks as if it says whose a row is."""
    return next((n.strip() for n in header if _PATIENT_COLUMN.fullmatch(plain(n)[:64])), None)


@dataclass(frozen=True)
class Columns:
    names: dict[str, str]  # by field; a field that is ignored is absent
    required: list[tuple[str, ...]]  # one field of each group must be there
    setting: str  # where the user maps them
    mapped: list[tuple[str]]  # The header needs these too, though a row may leave them out.

    @classmethod
    def of(
        cls,
        usual: Iterable[str],
        mapping: Mapping[Any, str],
        required: list[tuple[str, ...]],
        setting: str,
    ) -> Self:
        """A field that is not `usual` is read only if it is mapped."""
        taken = set(map(plain, mapping.values()))
        names = {field: field for field in usual if plain(field) not in taken} | dict(mapping)
        # A column that the user named must be there: a misspelt asked_at would lift the time limit.
        mapped = [(field,) for field, column in mapping.items() if column]
        return cls({f: name for f, name in names.items() if name}, required, setting, mapped)

    def for_header(self, header: Sequence[str]) -> Self:
        """With another usual name for each field that is neither there nor mapped."""
        names, found = dict(self.names), set(map(plain, header))
        free = [name for name in header if plain(name) not in map(plain, names.values())]
        for field, pattern in (*_OTHER_NAMES.items(), _LAST_RESORT):
            if field in names and (field,) not in self.mapped and plain(names[field]) not in found:
                names[field] = next((n for n in free if pattern.fullmatch(plain(n))), names[field])
        return replace(self, names=names)

    def unread_patients(self, header: Sequence[str]) -> dict[str, str]:
        """Columns of a question table, by made-up fields, that seem to say whose a row is."""
        found, read = list(map(plain, header)), set(map(plain, self.names.values()))
        return {
            UNREAD + name.strip(): name
            for name, key in zip(header, found, strict=True)
            if "case_id" in self.names and key not in read and _PATIENT_COLUMN.fullmatch(key[:64])
            if found.count(key) == 1
        }

    def safe_to_show(self, names: Sequence[str]) -> list[str]:
        """With blanks for any that may be patient text, as `John_Smith` and `note_1` may."""
        known = {n for n in names if is_column_words(n) or n in self.names.values()}
        sure = [name for name in names if name in known and not name[-1].isdigit()]
        is_header = len(sure) > len(names) / 2 or any("_" in name for name in sure)
        return [n if is_header and (n in known or _SNAKE_CASE.fullmatch(n)) else "" for n in names]

    def missing(self, header: Sequence[str]) -> list[str]:
        found = set(map(plain, header))
        names = self.for_header(header).names
        present = {field for field, name in names.items() if plain(name) in found}
        groups = (*self.required, *self.mapped)
        return list(dict.fromkeys(group[0] for group in groups if present.isdisjoint(group)))

    def locate(self, file: Location, header: Sequence[str]) -> dict[str, int]:
        if self.missing(header):
            raise self.refusal(file, header)
        found = [plain(name) for name in header]
        names = self.for_header(header).names
        for name in names.values():
            if found.count(plain(name)) > 1:
                raise InputError(f"{file} has more than one column named {name}; keep one")
        return {
            field: found.index(plain(name))
            for field, name in (names | self.unread_patients(header)).items()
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
