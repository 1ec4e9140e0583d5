"""Remembers what a model made of the latest texts."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Unlike `lru_cache`, it has all that it lacks made at once."""

    def __init__(self, room: int, size: Callable[[T], int]) -> None:
        self._room, self._size = room, size
        self._known: OrderedDict[str, T] = OrderedDict()

    def get(
        self, texts: Sequence[str], make: Callable[[list[str]], Iterable[tuple[str, T]]]
    ) -> list[T]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        for text, value in make(new) if new else ():
            self._known[text] = value
            self._room -= self._size(value)
        for text in texts:
            self._known.move_to_end(text)
        found = [self._known[text] for text in texts]
        while self._room < 0:
            self._room += self._size(self._known.popitem(last=False)[1])
        return found
