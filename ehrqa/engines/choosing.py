"""One pass of a language model, read as its choice among a few words."""

import math
from collections.abc import Sequence

from ehrqa.engines.protocol import Engine, Reply, Request
from ehrqa.hashing import seed_for
from ehrqa.probability import softmax
from ehrqa.prompting import Prompt

_LEAST_SHARE = 0.05  # With less of its probability on the choices, it did not choose.


def weigh(
    engine: Engine,
    prompts: Sequence[Prompt],
    choices: tuple[str, ...],
    least_share: float = _LEAST_SHARE,
) -> list[list[float] | None]:
    """Each choice's probability. None where the model failed, or said something else."""
    requests = [
        Request(prompt, seed_for(*prompt), temperature=0, choices=choices, one_pass=True)
        for prompt in prompts
    ]
    replies = engine.complete(requests) if requests else []
    return [_probabilities(reply, choices, least_share) for reply in replies]


def _probabilities(
    reply: Reply, choices: tuple[str, ...], least_share: float
) -> list[float] | None:
    if reply.failure:
        return None
    if reply.logprobs and len(reply.logprobs) == len(choices):
        return (
            softmax(reply.logprobs) if sum(map(math.exp, reply.logprobs)) >= least_share else None
        )
    total = sum(reply.votes or [])  # from a server that gives no log-probabilities
    return [votes / total for votes in reply.votes or []] if total else None
