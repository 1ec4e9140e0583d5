"""The first stage for a language model: the sentences of a chart that are worth its votes."""

import numpy as np

from ehrqa.engines.protocol import Encoder
from ehrqa.evidence.matching import Matcher
from ehrqa.evidence.probes import shipped_probes
from ehrqa.records import Case

_LEAST_SHARE = 1 / 3  # of the whole chart: a longer one holds more that looks like the answer


def candidate_count(case: Case, least: int) -> int:
    """For each question. Sentences that came already split are all voted on."""
    if not (least and case.sentences and case.sentences[0].start is not None):
        return len(case.sentences)
    # Ids count the sentences of the whole chart, also those that the case has not kept.
    share = round(_LEAST_SHARE * int(case.sentences[-1].id))
    return min(max(least, share), len(case.sentences))


def choose_candidates(case: Case, encoder: Encoder, least: int) -> None:
    count = candidate_count(case, least)
    if count == len(case.sentences):
        return
    probes = shipped_probes()
    matcher = Matcher(case, encoder, probes.question)
    is_heading = [sentence.is_heading for sentence in case.sentences]
    case.candidates = []
    for features in map(matcher.features, case.voted_asks):
        scores = np.sum([weight * features[name] for name, weight in probes.candidates.items()], 0)
        best = np.lexsort((-scores, is_heading))[:count]
        case.candidates.append([case.sentences[place].id for place in sorted(best)])
