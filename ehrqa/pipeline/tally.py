"""The counts that a shard's footer holds, so that status never reads a case."""

from collections import Counter
from collections.abc import Sequence

from ehrqa.answer.writing import needs_writer
from ehrqa.config import Settings
from ehrqa.pipeline.folder import Phase
from ehrqa.records import Case

USAGE = ("requests", "prompt_tokens", "cached_tokens", "output_tokens")
SPAN = ("started_ms", "finished_ms")


def tally(phase: Phase, cases: Sequence[Case], settings: Settings) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in cases:
        if case.failure:
            continue
        if phase == "vote":
            shares = [s.label_share for s in case.sentences if s.label_share is not None]
            counts["weighed_sentences"] += len(shares)
            counts["label_share_ppm"] += round(1e6 * sum(shares))
        elif phase == "select":
            counts["need_writer"] += needs_writer(case, settings)
        elif phase == "answer":
            counts[case.status] += 1
            counts.update([f"method:{case.method}"] if case.method else [])
            counts.update(f"check:{sentence.check}" for sentence in case.answer)
            counts["dropped_citations"] += case.dropped_citations
            counts["appended_citations"] += len(case.appended_citations)
    return counts
