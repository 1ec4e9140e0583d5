"""Which queue a message belongs in. Each reader may raise an alarm, and none may clear one."""

import textwrap
from collections.abc import Sequence
from itertools import islice

from ehrqa.clinical.language import language_of
from ehrqa.config import RouteSettings
from ehrqa.engines.json_replies import object_of, one_of, read_json
from ehrqa.engines.protocol import Encoder, Engine, Request
from ehrqa.evidence.following import named_records
from ehrqa.evidence.router import Reading, shipped_router
from ehrqa.hashing import seed_for
from ehrqa.prompting import render
from ehrqa.records import Case, Caveat, Route, one_line

_QUESTIONS = {
    "self_harm": "a hint of self-harm",
    "overdose": "an overdose or a poisoning",
    "danger": "a possible emergency",
}
_KINDS = {
    "clinical": Route.CLINICAL,
    "administrative": Route.ADMINISTRATIVE,
    "thanks": Route.NO_REPLY,
}
SCHEMA = object_of(**dict.fromkeys(_QUESTIONS, one_of("no", "yes")), kind=one_of(*_KINDS))
_CHARS_AT_ONCE, _MAX_TOKENS = 6000, 64
_HARMLESS = 0.7  # of the cut. Nobody may read a message that needs no reply.


def route(cases: Sequence[Case], encoder: Encoder, settings: RouteSettings) -> None:
    """By the small model. Red flags have been looked for already."""
    router, cases = shipped_router(), [case for case in cases if case.message]
    readings = router.read([case.message for case in cases], encoder)
    for case, reading in zip(cases, readings, strict=True):
        is_read = router.can_read(case.message)
        case.topic = reading.topic if is_read else "other"
        if not is_read or language_of(case.message) == "spanish":
            case.warn(Caveat.NOT_ENGLISH)
        if not is_read:
            case.warn(Caveat.UNREAD_LANGUAGE)
        if case.route is Route.URGENT:
            continue
        if reading.alarm >= settings.urgent_cut:
            case.raise_alarm(reading.reason, reading.words)
        else:
            # The queues are least sure in Spanish, and a record may answer a request.
            asks_in_spanish = Caveat.NOT_ENGLISH in case.warnings and "?" in case.message
            is_clinical = not is_read or asks_in_spanish or named_records(case)
            case.route = Route.CLINICAL if is_clinical else _queue(reading, case.message, settings)


def _queue(reading: Reading, message: str, settings: RouteSettings) -> Route:
    """A doubtful message gets a draft or a reader, and is never set aside."""
    _, administrative, thanks = reading.queues
    if administrative + thanks <= settings.no_draft_cut:
        return Route.CLINICAL
    if administrative >= thanks or "?" in message:
        return Route.ADMINISTRATIVE
    return Route.NO_REPLY if reading.alarm < _HARMLESS * settings.urgent_cut else Route.CLINICAL


def second_opinion(cases: Sequence[Case], encoder: Encoder, engine: Engine, template: str) -> None:
    """A language model answers narrow questions, and can only move a message up the queues."""
    cases = [case for case in cases if case.route not in (None, Route.URGENT)]
    pieces = [textwrap.wrap(one_line(case.message), _CHARS_AT_ONCE) for case in cases]
    requests = [
        Request(render(template, message=piece), seed_for(piece), 0, _MAX_TOKENS, schema=SCHEMA)
        for own in pieces
        for piece in own
    ]
    replies = iter(engine.complete(requests) if requests else [])
    for case, own in zip(cases, pieces, strict=True):
        answers = [a for a in map(read_json, islice(replies, len(own))) if isinstance(a, dict)]
        said = {(name, str(value).lower()) for answer in answers for name, value in answer.items()}
        if reasons := [
            why for name, why in _QUESTIONS.items() if {(name, "yes"), (name, "true")} & said
        ]:
            case.raise_alarm(reasons[0], shipped_router().read([case.message], encoder)[0].words)
        else:
            routes = [case.route, *(to for kind, to in _KINDS.items() if ("kind", kind) in said)]
            case.route = next(one for one in Route if one in routes)
