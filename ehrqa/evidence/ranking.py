"""Evidence from a whole chart with the small encoder: for each question, the best, or nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ehrqa.charts.messages import with_thread
from ehrqa.clinical.wording import content_words
from ehrqa.config import Fitted, SelectSettings
from ehrqa.engines.protocol import Encoder
from ehrqa.evidence.features import Matcher
from ehrqa.probability import Floats, logit, predict
from ehrqa.records import Case, Sentence

_NAMES = """cosine cosine_gap words words_gap exact shared owns lacks message_gap strength rank
previous next nearby note later later_alike earlier_alike recency oldest outdated overrules length
stop change listed settled awaited tentative relative narrated test finding time dose no_result
drug other_drug drug_order result_given result_missing result_awaited time_given time_missing
dose_given dose_missing chart_has chart_has_exact chart_lacks chart_size usual_question bm25
bm25_passage impersonal impersonal_chart_has impersonal_words impersonal_exact impersonal_bm25
impersonal_recency"""
FEATURES = tuple(_NAMES.split())
# Whether to draft is read off the likeliest sentences, and off those that only match best.
_OF_MATCHES = (
    "no_result",
    "result_awaited",
    "awaited",
    "finding",
    "words",
    "cosine",
    "exact",
    "lacks",
)
# The match to the whole message would only tell that it has several questions.
_OF_THE_LIKELIEST = [name for name in FEATURES if name != "message_gap"]
DRAFT_FEATURES = ("best", "total", *_OF_THE_LIKELIEST, *(f"matched_{name}" for name in _OF_MATCHES))

_CANDIDATES = 40
_MOST_FOR_AN_ASK = 4
_NEAR_BEST = 0.5  # of the best's probability, for a sentence that is not on its subject
_BESIDE = 3  # sentences


class Finding(NamedTuple):
    """What a chart holds for one question."""

    sentences: list[Sentence]
    probabilities: Floats  # that each is needed
    answered: float  # the probability that the chart answers it


def measure(case: Case, encoder: Encoder, question_probe: Sequence[float]) -> None:
    """Give the best matches their features. Only this step needs a model."""
    matcher = Matcher(case, encoder, question_probe)
    by_ask = [matcher.features(with_thread(ask, case)) for ask in case.asks]
    rows = np.array([[found[name] for name in FEATURES] for found in by_ask]).transpose(2, 0, 1)
    for sentence, own in zip(case.sentences, rows.round(4), strict=True):
        sentence.score = max(1e-4, float(own[:, FEATURES.index("cosine")].max()))
        is_candidate = own[:, FEATURES.index("rank")].min() < np.log1p(_CANDIDATES - 0.5)
        sentence.features = own.tolist() if is_candidate and not sentence.is_heading else None


def candidates(case: Case) -> tuple[list[Sentence], Floats]:
    """With their features, by question and sentence."""
    found = [sentence for sentence in case.sentences if sentence.features]
    rows = np.array([sentence.features for sentence in found]).transpose(1, 0, 2)
    # An earlier release's run lacks the later features.
    return found, np.pad(rows, ((0, 0), (0, 0), (0, len(FEATURES) - rows.shape[2])))


def draft_features(rows: Floats, probabilities: Floats) -> Floats:
    def mean(weights: Floats, names: Sequence[str]) -> Floats:
        means = np.average(rows, axis=0, weights=weights**2 + 1e-12)
        return np.asarray(means[list(map(FEATURES.index, names))])

    matched = mean(rows[:, FEATURES.index("strength")], _OF_MATCHES)
    overall = [logit(probabilities.max()), np.log(probabilities.sum() + 1e-6)]
    return np.concatenate([overall, mean(probabilities, _OF_THE_LIKELIEST), matched])


def findings(case: Case, fitted: Fitted) -> list[Finding]:
    sentences, by_ask = candidates(case)
    found = []
    for rows in by_ask:
        needed = predict(fitted.needed, rows, FEATURES)
        answered = predict(fitted.answered, draft_features(rows, needed), DRAFT_FEATURES)
        found.append(Finding(sentences, needed, float(answered)))
    return found


def select_ranked(case: Case, settings: SelectSettings) -> None:
    """Each answered question's best sentence is essential, and those near it supplementary."""
    for sentence in case.sentences:
        sentence.label, sentence.confidence, sentence.answers = "not-relevant", 0.0, []
    for place, finding in enumerate(findings(case, settings.fitted)):
        shares = finding.probabilities / (finding.probabilities.max() + 1e-12)
        for sentence, share in zip(finding.sentences, shares.tolist(), strict=True):
            sentence.confidence = max(sentence.confidence, round(finding.answered * share, 4))
        if finding.answered < settings.chart.draft_cut:
            continue
        best, *rest = np.argsort(-shares, kind="stable")
        leader = finding.sentences[best]
        near = (
            finding.sentences[at]
            for at in rest
            if finding.probabilities[at] >= settings.chart.least
            and (shares[at] >= _NEAR_BEST or _bears_on(leader, finding.sentences[at]))
        )
        for sentence in [leader, *near][:_MOST_FOR_AN_ASK]:
            sentence.answers = [*sentence.answers, place]
            is_best = sentence is leader or sentence.label == "essential"
            sentence.label = "essential" if is_best else "supplementary"


def _bears_on(best: Sentence, other: Sentence) -> bool:
    """It stands near the best sentence, or names something that the best one names."""
    is_beside = other.note_id == best.note_id and abs(int(other.id) - int(best.id)) <= _BESIDE
    return is_beside or bool(content_words(best.headed_line) & content_words(other.headed_line))
