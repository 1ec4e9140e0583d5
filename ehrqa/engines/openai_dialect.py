"""Learns which parameters a server refuses, and does without those that can be spared."""

import logging
import re
import threading
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import openai

from ehrqa.engines.openai_bodies import Completion
from ehrqa.errors import RunError

Options = dict[str, Any]
_REFUSED = (openai.BadRequestError, openai.UnprocessableEntityError)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|max_model_len|too long", re.I)
_PROBE = "Reply with one word: ready"
_PARTS = {"logprobs": "top_logprobs", "json_schema": "response_format"}
_SETTINGS = {"chat_template_kwargs": "template_args"}


class _Concession(NamedTuple):
    parameter: str
    to: str | int | None = None  # another name, or a lower value; None leaves it out


_RENAME = _Concession("max_tokens", "max_completion_tokens")
# A parameter's mildest comes first. Under five top tokens, too much of a label goes uncounted.
_CONCESSIONS = (
    _RENAME,
    _Concession("top_logprobs", 10),
    _Concession("top_logprobs", 5),
    *map(_Concession, ("top_logprobs", "n", "seed", "top_p", "temperature")),
    _Concession("chat_template_kwargs"),
    _Concession("response_format"),  # The prompt describes the JSON too.
)


class Dialect:
    """Nothing is learned from a refusal, only from the request that then works.

    What is learned only grows, so requests that race cannot undo one another's findings.
    """

    def __init__(self, post: Callable[[str, Options], Completion], url: str) -> None:
        self._post, self._url = post, url
        self._learned: frozenset[_Concession] = frozenset()
        self._accepted: frozenset[str] = frozenset()
        self._learning, self._probing = threading.Lock(), threading.Lock()

    def send(self, prompt: str, options: Options, *, vital: Collection[str]) -> Completion:
        """`vital` parameters are never given up: the run stops if the server refuses one."""
        offers = [c for c in _CONCESSIONS if c.parameter in options and c.parameter not in vital]
        made = self._learned.intersection(offers)
        while True:
            sent = _conceding(options, made)
            try:
                completion = self._post(prompt, sent)
            except _REFUSED as error:
                if is_too_long(error) or error.code == "content_filter":
                    raise
                named = _named(error, sent)
                fitting = [c for c in offers if c.parameter == named and c not in made]
                if fitting and named not in self._accepted:
                    made |= {fitting[0]}
                    continue
                needed = self._probe(options, offers)
                if needed <= made:
                    raise  # The parameters are fine, so this prompt is at fault.
                made = needed
            else:
                self._learn(made, sent)
                return completion

    def _probe(self, options: Options, offers: list[_Concession]) -> frozenset[_Concession]:
        """The fewest concessions with which the server takes a harmless prompt."""
        with self._probing:
            known = self._learned.intersection(offers)
            others = [offer for offer in offers if offer != _RENAME]
            # An old server refuses the new name, so it is tried both ways.
            trials = [
                known.union(others[:count], renaming)
                for count in range(len(others) + 1)
                for renaming in ([], [_RENAME])
            ]
            refusals = []
            for made in dict.fromkeys(trials):
                if not (error := self._refusal(sent := _conceding(options, made))):
                    break
                refusals.append((error, sent))
            else:
                raise self._stop(refusals) from None
            for offer in reversed(offers):
                if offer in made - known and not self._refusal(_conceding(options, made - {offer})):
                    made -= {offer}
            self._learn(made, _conceding(options, made))
            return made

    def _refusal(self, options: Options) -> openai.APIStatusError | None:
        try:
            self._post(_PROBE, options)
        except _REFUSED as error:
            return error
        return None

    def _stop(self, refusals: list[tuple[openai.APIStatusError, Options]]) -> RunError:
        """The server's own message is left out, as it can quote a prompt."""
        plainest = refusals[-2:]  # with each name for max_tokens
        culprits = (
            name
            for _, sent in plainest
            for name in sent
            if not self._refusal({key: sent[key] for key in sent if key != name})
        )
        named = (name for error, sent in plainest if (name := _named(error, sent)))
        if culprit := next(culprits, None) or next(named, None):
            cure = f"change {_SETTINGS.get(culprit, 'that setting')} or use another server"
            return RunError(f"{self._url} refuses the parameter {culprit}; {cure}")
        return RunError(f"{self._url} refuses even a plain request; check model and see its log")

    def _learn(self, made: frozenset[_Concession], sent: Options) -> None:
        with self._learning:
            for name in sorted({c.parameter for c in made - self._learned - {_RENAME}}):
                instead = f"sending {sent[name]}" if name in sent else "leaving it out"
                logging.getLogger(__name__).warning("%s refuses %s; %s", self._url, name, instead)
            self._learned |= made
            self._accepted |= frozenset(sent)


def is_too_long(error: Exception) -> bool:
    return isinstance(error, _REFUSED) and bool(_TOO_LONG.search(error.message))


def _conceding(options: Options, made: Collection[_Concession]) -> Options:
    sent = dict(options)
    for parameter, to in (c for c in _CONCESSIONS if c in made):
        value = sent.pop(parameter)
        if isinstance(to, str):
            sent[to] = value
        elif to:
            sent[parameter] = to
    return sent | {"logprobs": True} if "top_logprobs" in sent else sent


def _named(error: openai.APIStatusError, sent: Options) -> str | None:
    """The one parameter that a refusal is about. One that echoes the request names none."""
    for text in (error.param, error.message):
        words = re.findall(r"(?<!\\)\b\w+", str(text))
        names = {_PARTS.get(word, word) for word in words}
        if len(names := names & {*sent, "messages"}) == 1:
            return names.pop()
    return "model" if error.param == "model" else None
