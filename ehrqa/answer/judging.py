"""The writer's model as the judge of a draft's sentences, once it has passed an exam."""

import logging
from collections.abc import Sequence

from ehrqa.answer.drafts import object_of, one_of, read_json
from ehrqa.engines.protocol import Engine, Reply, Request
from ehrqa.errors import RunError
from ehrqa.hashing import seed_for
from ehrqa.prompting import render
from ehrqa.reasons import Reason
from ehrqa.records import Verdict, one_line

Item = tuple[str, Sequence[str]]
"""A sentence, and the texts that it cites."""

_VERDICTS = {"maybe": Verdict.UNCONFIRMED, "yes": Verdict.SUPPORTED, "no": Verdict.REJECTED}
# A model too weak to write safely also agrees with what it wrote. The faults are such a model's.
EXAM: list[tuple[Item, bool]] = [
    (("Your stool test found no parasites.", ["Stool O&P sent."]), False),
    (("Take 25 mg of atenolol at bedtime.", ["Decr atenolol to 25 mg qhs."]), True),
    (("Your rash is a side effect of allopurinol.", ["Rash on trunk.", "On allopurinol."]), False),
    (("Use the cream for a week, and keep out of the sun.", ["Apply cream BID x7d."]), False),
    (("Your chest X-ray showed no pneumonia.", ["CXR: no infiltrate, no PNA."]), True),
    (("Small amounts of licorice are fine.", ["AVOID: licorice, salt substitutes"]), False),
    (("You have had glaucoma.", ["Family history: glaucoma (mother)"]), False),
    (("Please stop taking naproxen.", ["STOP taking: naproxen 500 mg"]), True),
]


class Judge:
    def __init__(self, engine: Engine, template: str, max_tokens: int) -> None:
        self._engine, self._template, self._max_tokens = engine, template, max_tokens

    def passes_exam(self) -> bool:
        items, right = zip(*EXAM, strict=True)
        reply = self._ask(items)
        if reply.failure is Reason.ENGINE_ERROR:
            raise RunError("the writer gave no reply when it was tried as the judge")
        wanted = [Verdict.SUPPORTED if is_true else Verdict.REJECTED for is_true in right]
        if not (passes := _read(reply, len(items)) == wanted):
            logging.getLogger(__name__).warning(
                "The writer's model misjudges known sentences, so it will not be the judge."
            )
        return passes

    def verdicts(self, items: Sequence[Item]) -> list[Verdict] | None:
        """In one request. The message is left out, as it is no evidence. None if it fails."""
        return _read(self._ask(items), len(items))

    def _ask(self, items: Sequence[Item]) -> Reply:
        listed = "\n\n".join(
            "".join(f"Cited text {number}: {one_line(line)}\n" for line in cited)
            + f"Sentence {number}: {one_line(text)}"
            for number, (text, cited) in enumerate(items, 1)
        )
        prompt = render(self._template, sentences=listed)
        schema = object_of(**{str(n + 1): one_of(*_VERDICTS) for n in range(len(items))})
        request = Request(prompt, seed_for(*prompt), 0, self._max_tokens, schema=schema)
        return self._engine.complete([request])[0]


def _read(reply: Reply, count: int) -> list[Verdict] | None:
    labels = read_json(reply)
    try:
        return [_VERDICTS[labels[str(number + 1)]] for number in range(count)]
    except (LookupError, TypeError):
        return None
