"""What a note says around the sentences that a case keeps, so that a reviewer can judge them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from operator import attrgetter

from ehrqa.records import Sentence

_CHARACTERS = 400  # on each side


def with_surroundings(chart: Sequence[Sentence], kept: Collection[str | None]) -> list[Sentence]:
    """Copies of the kept sentences. A gap that is short enough is given whole, and only once."""
    found: list[Sentence] = []
    for _, note in groupby(chart, attrgetter("note_id")):
        last: Sentence | None = None
        gap: list[Sentence] = []
        for sentence in note:
            if sentence.id not in kept:
                gap.append(sentence)
                continue
            copy = sentence.model_copy()
            if gap:
                _bridge(last, _text(gap), copy)
            found.append(last := copy)
            gap = []
        if last and gap:
            _bridge(last, _text(gap), None)
    return found


def _bridge(first: Sentence | None, text: str, second: Sentence | None) -> None:
    if first and second and len(text) <= 2 * _CHARACTERS:
        first.after = text
        return
    is_whole = len(text) <= _CHARACTERS
    if first:
        first.after = text if is_whole else f"{text[:_CHARACTERS].rsplit(None, 1)[0]} …"
    if second:
        second.before = text if is_whole else f"… {text[-_CHARACTERS:].split(None, 1)[-1]}"


def _text(sentences: Iterable[Sentence]) -> str:
    return "\n".join(sentence.line for sentence in sentences)
