"""Where one step of the join leaves records for the next."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol, TypeVar

from ehrqa.records import Record

R = TypeVar("R", bound=Record)
Send = Callable[[int, Record], None]  # to a part


class Exchange(Protocol):
    def sending(self, channel: str, sender: str) -> AbstractContextManager[Send]:
        """A sender that is run again replaces what it sent."""

    def receive(self, channel: str, part: int, kind: type[R]) -> Iterator[R]: ...


class InMemory:
    """For a few questions. A batch goes through files."""

    def __init__(self) -> None:
        self._parts: defaultdict[tuple[str, int], list[Any]] = defaultdict(list)

    @contextmanager
    def sending(self, channel: str, sender: str) -> Iterator[Send]:
        yield lambda part, record: self._parts[channel, part].append(record)

    def receive(self, channel: str, part: int, kind: type[R]) -> Iterator[R]:
        return iter(self._parts[channel, part])
