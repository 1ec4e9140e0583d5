"""The most doubtful cases of a run of any size, in bounded memory."""

import heapq
import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from ehrqa.records import Case, Label, Route, Sentence
from ehrqa.review.flags import Doubt, doubt_of, flags_of, key_error

MAX_BYTES = 20 << 20
# Thousands of like failures would otherwise leave no room for an answer.
UNANSWERED_AHEAD = 200


class _Entry(NamedTuple):
    """Ordered by its claim to a place on the page."""

    ahead: bool
    doubt: Doubt
    earliness: int
    data: bytes = b""


class Selection:
    def __init__(self, limit: int, max_bytes: int = MAX_BYTES) -> None:
        self.statuses: Counter[str] = Counter()  # of every case offered
        self.routes: Counter[Route] = Counter()
        self.oversized = 0
        self._limit, self._max_bytes = limit, max_bytes
        self._kept: list[_Entry] = []
        self._bytes = 0
        self._best_dropped: _Entry | None = None

    def offer(self, case: Case, labels: Mapping[str, Label]) -> None:
        self.statuses[case.status] += 1
        flags = flags_of(case, labels)
        self.routes.update([case.route] if case.route else [])
        is_first = case.status == "answered" or case.route is Route.URGENT
        ahead = is_first or self.statuses[case.status] <= UNANSWERED_AHEAD
        entry = _Entry(ahead, doubt_of(case, flags), -self.statuses.total())
        if self._best_dropped and entry < self._best_dropped:
            return
        data = script_json(_case_data(case, flags, labels))
        if len(data) > self._max_bytes // 4:
            self.oversized += 1
            return
        heapq.heappush(self._kept, entry._replace(data=data))
        self._bytes += len(data)
        while len(self._kept) > self._limit or self._bytes > self._max_bytes:
            self._best_dropped = heapq.heappop(self._kept)
            self._bytes -= len(self._best_dropped.data)

    def cases(self) -> list[bytes]:
        """Each kept case as JSON, the most doubtful first."""
        ranked = sorted(self._kept, key=lambda entry: (entry.doubt, entry.earliness), reverse=True)
        return [entry.data for entry in ranked]


def script_json(value: object) -> bytes:
    """JSON that holds no "<", so that no text can end the script element around it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").encode(errors="replace")


def _case_data(case: Case, flags: list[str], labels: Mapping[str, Label]) -> dict[str, Any]:
    return case.model_dump(exclude={"sentences"}, exclude_none=True) | {
        "status": case.status,
        "flags": flags,
        "sentences_digest": case.sentences_digest,
        "in_key": bool(labels),
        "sentences": [_sentence_data(s, {} if case.failure else labels) for s in case.sentences],
    }


def _sentence_data(sentence: Sentence, labels: Mapping[str, Label]) -> dict[str, Any]:
    data = sentence.model_dump(
        exclude={"probabilities", "label_share", "start", "end", "unescaped", "features", "answers"}
    ) | {
        "text": sentence.unescaped or sentence.text,
        "score": round(sentence.score, 3),
        "confidence": round(sentence.confidence, 3),
        "key": labels.get(sentence.id),
        "key_error": key_error(sentence, labels),
    }
    return {name: value for name, value in data.items() if value is not None}
