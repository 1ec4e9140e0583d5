"""Which queue a message belongs in. This sorts a queue; it is not triage."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from ehrqa.clinical.language import is_english
from ehrqa.config import RouteSettings
from ehrqa.engines.protocol import Engine, weigh
from ehrqa.prompting import render
from ehrqa.records import Case, Caveat, Route, one_line

Router = Callable[[Sequence[str]], list[list[float] | None]]
"""For each message, a probability for each Route, or None if it cannot tell."""

ROUTE_LABELS = ("urgent", "clinical", "administrative", "thanks")  # in the order of Route
_PART = re.compile(
    r"\S.{0,240}?(?:[.!?]+(?=\s|$)|$|(?=\s(?:also|anyway|btw|oh and|and (?:what|can|how|when|is"
    r"|do))\b))|\S.{0,160}(?=\s)|\S+",
    re.I | re.S,
)
_CHARS_AT_ONCE = 6000


def parts_of(message: str) -> list[str]:
    """Its sentences, exactly as written. One without an end is cut between words."""
    return _PART.findall(message)


def route(cases: Sequence[Case], router: Router, settings: RouteSettings) -> None:
    """A long message is read in pieces, of which the most pressing decides."""
    pieces = [textwrap.wrap(one_line(case.narrative), _CHARS_AT_ONCE) for case in cases]
    for case, found in zip(cases, _by_case(router, pieces), strict=True):
        if not found:
            continue
        if not is_english(case.narrative):
            case.warn(Caveat.NOT_ENGLISH)
        routes = [_choose(one, case, settings) if one else None for one in found]
        if Route.URGENT in routes or None not in routes:
            case.route = next(one for one in Route if one in routes)
    urgent = [case for case in cases if case.route is Route.URGENT]
    parts = [parts_of(case.narrative) for case in urgent]
    for case, own, found in zip(urgent, parts, _by_case(router, parts), strict=True):
        case.urgent_words = max(zip(own, found, strict=True), key=lambda p: (p[1] or [0])[0])[0]


def _by_case(router: Router, texts: list[list[str]]) -> list[list[list[float] | None]]:
    found = iter(router([one_line(text) for own in texts for text in own]))
    return [list(islice(found, len(own))) for own in texts]


def _choose(probabilities: list[float], case: Case, settings: RouteSettings) -> Route:
    urgent, clinical, administrative, thanks = probabilities
    if urgent >= settings.urgent_cut:
        return Route.URGENT
    # A doubtful message gets a draft or a reader, and is never set aside.
    if administrative + thanks <= settings.no_draft_cut * (clinical + administrative + thanks):
        return Route.CLINICAL
    asks_nothing = thanks > administrative and "?" not in case.narrative
    return Route.NO_REPLY if asks_nothing else Route.ADMINISTRATIVE


def language_router(engine: Engine, templates: Mapping[str, str]) -> Router:
    def probabilities(messages: Sequence[str]) -> list[list[float] | None]:
        prompts = [render(templates["route"], message=message) for message in messages]
        return weigh(engine, prompts, ROUTE_LABELS)

    return probabilities


def with_second_opinion(first: Router, second: Router) -> Router:
    """A message is set aside only if both would. A small language model sets aside half."""

    def probabilities(messages: Sequence[str]) -> list[list[float] | None]:
        return list(map(_more_clinical, first(messages), second(messages)))

    return probabilities


def _more_clinical(first: list[float] | None, second: list[float] | None) -> list[float] | None:
    """How urgent it is stays the first's opinion, if it has one."""
    if not (first and second):
        return first or second
    (urgent, *own), (_, *other) = first, second
    shares = max(own, other, key=lambda rest: rest[0] / (sum(rest) or 1))
    return [urgent, *((1 - urgent) * share / (sum(shares) or 1) for share in shares)]
