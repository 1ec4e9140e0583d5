"""An order, a result or another structured record as one sentence, which begins with its status."""

from datetime import datetime

from ehrqa.inputs.sources import Fact, Note
from ehrqa.reasons import Skip
from ehrqa.records import one_line

_ACTIVE, _STOPPED, _ENDED = "current", "stopped", "ended"
# By kind and status: the opening words, and whether it holds. FHIR's codes serve tables too.
_STATUSES: dict[str, dict[str, tuple[str, str]]] = {
    "medication": {
        "active": ("Active prescription", _ACTIVE),
        "reported": ("Reported as taking", "reported"),
        "stopped discontinued d/c dc inactive ended": ("Stopped", _STOPPED),
        "cancelled": ("Cancelled", _STOPPED),
        "on-hold held suspended": ("On hold", _STOPPED),
        "not-taken": ("Not taking", _STOPPED),
        "do-not-perform": ("Do not take", _STOPPED),
        "completed expired": ("Past prescription, which has ended", _ENDED),
        "draft intended proposal": ("Proposed, and not prescribed", _ENDED),
    },
    "result": {
        "final active ": ("Result", _ACTIVE),
        "amended corrected": ("Corrected result", _ACTIVE),
        "preliminary partial": ("Preliminary result", _ACTIVE),
        "registered pending": ("Result pending", _ENDED),
        "cancelled": ("Cancelled test", _ENDED),
    },
    "allergy": {
        "active ": ("Drug or other allergy", _ACTIVE),
        "unconfirmed": ("Unconfirmed allergy", _ACTIVE),
        "inactive resolved": ("Former reaction, now inactive", _ENDED),
        "refuted": ("Reaction ruled out", _ENDED),
    },
    "condition": {
        "active recurrence relapse ": ("Diagnosis", _ACTIVE),
        "provisional differential unconfirmed": ("Possible diagnosis, not confirmed", _ACTIVE),
        "inactive resolved": ("Past diagnosis, now resolved", _ENDED),
        "remission": ("Diagnosis in remission", _ACTIVE),
        "refuted": ("Ruled out", _ENDED),
    },
    "vaccine": {
        "completed ": ("Vaccine given", _ACTIVE),
        "not-done": ("Vaccine not given", _ENDED),
    },
    "appointment": {
        "booked scheduled ": ("Appointment scheduled", _ACTIVE),
        "proposed pending waitlist": ("Appointment requested, not yet booked", _ENDED),
        "fulfilled completed arrived checked-in": ("Appointment attended", _ENDED),
        "cancelled": ("Cancelled appointment", _STOPPED),
        "noshow": ("Missed appointment", _STOPPED),
    },
    "order": {
        "active ": ("Ordered", _ACTIVE),
        "completed": ("Order completed", _ENDED),
        "draft proposal": ("Proposed, and not ordered", _ENDED),
        "on-hold": ("Order on hold", _STOPPED),
        "revoked cancelled do-not-perform": ("Cancelled order", _STOPPED),
    },
}
KINDS = tuple(_STATUSES)
FLAGS = {"h": "high", "l": "low", "n": "normal", "a": "abnormal", "pos": "positive"}
FLAGS |= {"hh": "critically high", "ll": "critically low", "neg": "negative"}
UNNAMED = "\0"  # stands for the name of a drug that another resource gives


def with_fact(
    note: Note, kind: str, status: str, name: str, *, what: str = "", why: str = ""
) -> Note:
    """`what` follows the name, unless the record no longer holds and it would read as an order."""
    if not name.strip():
        return note.without_text(Skip.UNREADABLE_RECORD)
    known = (words for codes, words in _STATUSES[kind].items() if status in codes.split(" "))
    opening, state = next(known, (f"{kind.capitalize()} with status {status or 'unknown'}", _ENDED))
    since = note.date.isoformat() if note.date else ""
    if kind == "medication" and state in (_STOPPED, _ENDED):
        what = ""
    if kind == "medication" and state == _STOPPED and since:  # The day of the stop is not known.
        why, note = "; ".join(filter(None, [why, f"prescribed {since[:10]}"])), note.but(date=None)
    text = " ".join(filter(None, [f"{opening}: {name}{what}".rstrip(" ."), why and f"({why})"]))
    fact = Fact(kind=kind, name=name, state=state, since=since)
    return note.but(text=f"{one_line(text)}.", fact=fact, type=kind.capitalize())


def result_words(value: str, flag: str, normal_range: str) -> str:
    flag = FLAGS.get(flag.lower(), flag.lower())
    in_range = normal_range and f"(reference range {normal_range})"
    return " ".join(filter(None, [f" {value}, {flag}" if flag else f" {value}", in_range])).rstrip()


def appointment_time(start: datetime) -> str:
    clock = f" at {start.hour % 12 or 12}:{start:%M %p}" if start.hour or start.minute else ""
    return f"{start:%A, %B} {start.day}, {start.year}{clock}"
