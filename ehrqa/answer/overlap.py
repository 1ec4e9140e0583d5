"""Which note sentences share a written sentence's words: a cheap guess at what supports it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ehrqa.clinical.wording import content_words


class Overlap:
    def __init__(self, text: str, evidence: Mapping[str, str]) -> None:
        self._words = content_words(text)
        self._shared = {id_: self._words & content_words(other) for id_, other in evidence.items()}
        # Among equals the shortest comes first, and then the newest.
        self._ids = sorted(evidence, key=lambda id_: len(evidence[id_]), reverse=True)[::-1]
        self._uses = Counter(word for words in self._shared.values() for word in words)

    def closest(self, count: int) -> list[str]:
        ranked = sorted(self._ids, key=lambda id_: -self._weight(self._shared[id_]))
        return [id_ for id_ in ranked[:count] if self._shared[id_]]

    def cover(self, least_share: float) -> list[str]:
        """Sentences that between them hold its words, the one that adds the most first."""
        missing = set(self._words)
        chosen = []
        while self._ids:
            best = max(self._ids, key=lambda id_: self._weight(self._shared[id_] & missing))
            if self._weight(self._shared[best] & missing) <= least_share * len(self._words):
                break
            chosen.append(best)
            missing -= self._shared[best]
        return chosen

    def _weight(self, words: Iterable[str]) -> float:
        """A word that many sentences have says little about any of them."""
        return float(sum(self._uses[word] ** -0.5 for word in sorted(words)))
