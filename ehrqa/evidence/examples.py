"""Labelled sentences for the classifier's prompt."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ehrqa.config import ExampleSettings
from ehrqa.hashing import seed_for
from ehrqa.inputs.key import LabelledCase
from ehrqa.records import LABELS, Case, Label, one_line


class Example(NamedTuple):
    question: str
    sentence: str
    label: Label


def collect_examples(labelled: Iterable[LabelledCase]) -> list[Example]:
    return [
        Example(
            one_line(item.case.asked), item.case.scored_line(sentence), item.labels[sentence.id]
        )
        for item in labelled
        for sentence in item.case.sentences
        if sentence.id in item.labels and sentence.text
    ]


class ExamplePool:
    def __init__(self, examples: Sequence[Example], settings: ExampleSettings, seed: int) -> None:
        self._by_label = {label: [e for e in examples if e.label == label] for label in LABELS}
        self._wanted = {
            label: len(range(index, settings.count, len(LABELS)))
            for index, label in enumerate(LABELS)
        }
        self._seed = seed
        self._shared = _format(self._draw(set())) if settings.shared else None

    def short_labels(self) -> list[Label]:
        return [label for label in LABELS if len(self._by_label[label]) < self._wanted[label]]

    def text_for(self, case: Case) -> str:
        if self._shared is not None:
            return self._shared
        # By text, not id: ids repeat between files, and two questions may share a note.
        own = set(map(case.scored_line, case.sentences))
        return _format(self._draw(own, case.case_id))

    def _draw(self, excluded: set[str], *key: str) -> list[Example]:
        generator = random.Random(seed_for(self._seed, "examples", *key))
        drawn = []
        for label, examples in self._by_label.items():
            allowed = [example for example in examples if example.sentence not in excluded]
            drawn += generator.sample(allowed, min(self._wanted[label], len(allowed)))
        generator.shuffle(drawn)
        return drawn


def _format(examples: Iterable[Example]) -> str:
    return "\n\n".join(
        f"Question: {question}\nSentence: {sentence}\nLabel: {label}"
        for question, sentence, label in examples
    )
