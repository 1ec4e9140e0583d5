"""The writer's model as the judge of sentences that the small model could not confirm."""

from collections.abc import Sequence
from dataclasses import dataclass

from ehrqa.engines.choosing import weigh
from ehrqa.engines.protocol import Engine
from ehrqa.prompting import render
from ehrqa.records import Verdict, one_line

CHOICES = ("yes", "no", "maybe")
_SURE = 0.8  # Not fitted: no model that is fit to judge has been measured.
_LEAST_SHARE = 0.9  # What is not on the choices may be on another way to say no.


@dataclass(frozen=True)
class Judge:
    engine: Engine
    template: str

    def verdicts(self, claims: Sequence[tuple[str, Sequence[str]]]) -> list[Verdict]:
        """For each sentence and its cited texts. The message is left out, as it is no evidence."""
        prompts = [
            render(
                self.template,
                cited="\n".join(f"- {one_line(line)}" for line in cited),
                sentence=one_line(text),
            )
            for text, cited in claims
        ]
        return list(map(_verdict, weigh(self.engine, prompts, CHOICES, _LEAST_SHARE)))


def _verdict(probabilities: list[float] | None) -> Verdict:
    yes, no, _ = probabilities or (0, 0, 1)
    if yes >= _SURE:
        return Verdict.SUPPORTED
    return Verdict.REJECTED if no >= _SURE else Verdict.UNCONFIRMED
