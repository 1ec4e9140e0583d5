"""A cross-encoder's score for each sentence."""

from ehrqa.engines.protocol import PairModel
from ehrqa.probability import sigmoid
from ehrqa.records import Case, one_line


def rerank(case: Case, model: PairModel) -> None:
    """One case at a time, as padding to another case's length would move the last digits."""
    question = one_line(case.asked)
    logits = model.logits([(question, case.scored_line(sentence)) for sentence in case.sentences])
    for sentence, score in zip(case.sentences, sigmoid(logits[:, -1]).tolist(), strict=True):
        sentence.score = score
