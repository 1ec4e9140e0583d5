"""A language model's votes on each sentence."""

import math
import random
from collections.abc import Mapping, Sequence

from ehrqa.config import Settings
from ehrqa.engines.protocol import Engine, Reply, Request
from ehrqa.evidence.examples import ExamplePool
from ehrqa.hashing import seed_for
from ehrqa.prompting import render
from ehrqa.records import LABELS, Case, Reason, Sentence, one_line


def vote_template(settings: Settings) -> str:
    return "classify-in-context" if settings.vote.context else "classify"


def vote_requests(
    case: Case, settings: Settings, templates: Mapping[str, str], examples: ExamplePool
) -> list[Request]:
    """One request per sentence."""
    shared = {"examples": examples.text_for(case), "question": one_line(case.asked)}
    if settings.vote.context:
        shared["narrative"] = one_line(case.narrative or case.asked)
        shared["note"] = "\n".join(one_line(sentence.text) for sentence in case.sentences)
    template = templates[vote_template(settings)]
    return [
        Request(
            render(template, sentence=one_line(sentence.text), **shared),
            seed=seed_for(settings.seed, case.case_id, sentence.id),
            temperature=settings.vote.temperature,
            choices=LABELS,
            samples=settings.vote.samples,
            one_pass=settings.vote.method == "one-pass",
        )
        for sentence in case.sentences
    ]


def vote(
    cases: Sequence[Case],
    engine: Engine,
    settings: Settings,
    templates: Mapping[str, str],
    examples: ExamplePool,
) -> None:
    rows = [(case, sentence) for case in cases for sentence in case.sentences]
    requests = [r for case in cases for r in vote_requests(case, settings, templates, examples)]
    replies = engine.complete(requests)
    for (case, sentence), request, reply in zip(rows, requests, replies, strict=True):
        failure = reply.failure or _record(sentence, request, reply)
        case.failure = case.failure or failure


def _record(sentence: Sentence, request: Request, reply: Reply) -> Reason | None:
    sentence.votes = reply.votes
    if reply.logprobs:
        if any(map(math.isnan, reply.logprobs)) or max(reply.logprobs) == -math.inf:
            return Reason.NO_LABEL
        sentence.probabilities = softmax(reply.logprobs)
        sentence.label_share = sum(map(math.exp, reply.logprobs))
        sentence.votes = reply.votes or draw_votes(reply.logprobs, request)
    if not sentence.votes or sum(sentence.votes) != request.samples:
        return Reason.NO_LABEL
    share_of_votes = sentence.votes[0] / request.samples
    sentence.score = sentence.probabilities[0] if sentence.probabilities else share_of_votes
    return None


def softmax(logprobs: Sequence[float], temperature: float = 1.0) -> list[float]:
    top = max(logprobs)
    weights = [math.exp((logprob - top) / max(temperature, 1e-9)) for logprob in logprobs]
    total = sum(weights)
    return [weight / total for weight in weights]


def draw_votes(logprobs: Sequence[float], request: Request) -> list[int]:
    """Samples held to the labels are a multinomial draw, so make it here from one forward pass."""
    weights = softmax(logprobs, request.temperature)
    drawn = random.Random(request.seed).choices(range(len(weights)), weights, k=request.samples)
    return [drawn.count(index) for index in range(len(weights))]
