"""A run of any size in reading order, cut into pages. Only one page's text is held in memory."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import IO, NamedTuple

from ehrqa.records import Case, Label, Route
from ehrqa.review.flags import Priority, flags_of, priority_of
from ehrqa.review.packing import pack, script_json

PAGE_CASES = 1000
PAGE_BYTES = 20 << 20
# Under a limit, thousands of like failures would otherwise leave no room for an answer.
UNANSWERED_AHEAD = 200


class Entry(NamedTuple):
    """Ordered by its claim to a place within the limit."""

    ahead: bool
    priority: Priority
    earliness: int
    status: str
    is_urgent: bool
    offset: int = 0
    size: int = 0


class Sheet:
    """The data of one page."""

    def __init__(self, cases: Iterable[bytes] = ()) -> None:
        self.heads: list[bytes] = []
        self.sentences: list[bytes] = []  # for each case, the places of its parts
        self.parts: dict[bytes, int] = {}
        self.size = 0
        for packed in cases:
            self.add(packed)

    def add(self, packed: bytes) -> None:
        head, *parts = packed.split(b"\n")
        for part in parts:
            if part not in self.parts:
                self.parts[part] = len(self.parts)
                self.size += len(part) + 1
        self.heads.append(head)
        self.sentences.append(script_json([self.parts[part] for part in parts]))
        self.size += len(head) + len(self.sentences[-1])


class Queue:
    def __init__(self, spool: IO[bytes], limit: int | None = None) -> None:
        self.statuses: Counter[str] = Counter()  # of every case offered
        self.routes: Counter[Route] = Counter()
        self._spool, self._limit = spool, limit
        self._kept: list[Entry] = []

    def offer(self, case: Case, labels: Mapping[str, Label]) -> None:
        self.statuses[case.status] += 1
        self.routes.update([case.route] if case.route else [])
        flags, is_urgent = flags_of(case, labels), case.route is Route.URGENT
        keeps_place = is_urgent or case.status == "answered" or bool(case.asked_at)
        ahead = keeps_place or self.statuses[case.status] <= UNANSWERED_AHEAD
        priority = priority_of(case, flags)
        entry = Entry(ahead, priority, -self.statuses.total(), case.status, is_urgent)
        if len(self._kept) == self._limit:
            if entry < self._kept[0]:
                return
            heapq.heappop(self._kept)
        offset, size = self._spool.tell(), self._spool.write(pack(case, flags, labels))
        heapq.heappush(self._kept, entry._replace(offset=offset, size=size))

    def pages(self) -> list[list[Entry]]:
        """Call it after the last offer. A case that is larger than a page gets one to itself."""
        pages: list[list[Entry]] = [[]]
        sheet = Sheet()
        for entry in sorted(self._kept, key=attrgetter("priority", "earliness"), reverse=True):
            sheet.add(packed := self._read(entry))
            if pages[-1] and (len(pages[-1]) == PAGE_CASES or sheet.size > PAGE_BYTES):
                pages.append([])
                sheet = Sheet([packed])
            pages[-1].append(entry)
        return pages

    def sheet(self, page: list[Entry]) -> Sheet:
        return Sheet(map(self._read, page))

    def _read(self, entry: Entry) -> bytes:
        self._spool.seek(entry.offset)
        return self._spool.read(entry.size)
