"""Which citations a checked sentence ends with, and what takes a rejected one's place."""

import numpy as np

from ehrqa.answer.checker import Checker, Claim, Review
from ehrqa.config import CheckSettings
from ehrqa.records import Verdict
from tests.test_writing import LONG, checked, words


class Entailing:
    """Entails whatever it is asked, if the premise holds all of these words."""

    def __init__(self, *needed):
        self.labels, self.needed = ["neutral", "entailment"], needed

    def logits(self, pairs):
        found = [all(word in premise for word in self.needed) for premise, _ in pairs]
        return np.array([[0.0, 9.0] if is_entailed else [9.0, 0.0] for is_entailed in found])


def review(model, text, citations, *evidence):
    by_id = {str(number): sentence for number, sentence in enumerate(evidence, 1)}
    return Checker(model, CheckSettings()).review([Claim(text, citations, by_id)])[0]


def test_a_citation_moves_to_the_closest_sentence_that_supports_it():
    evidence = "The cough eased.", "The cough eased with rest."
    assert review(Entailing(), "Your cough eased with rest.", [], *evidence).citations == ["2"]


def test_a_citation_that_adds_no_word_stays_if_the_model_needs_it():
    evidence = "The cough eased.", "Rest helped."
    found = review(Entailing("Rest"), "Your cough eased.", ["1", "2"], *evidence)
    assert found == Review(["1", "2"], Verdict.SUPPORTED)


def test_a_drug_that_the_evidence_lacks_is_not_left_to_the_model():
    found = review(Entailing(), "Your cough eased on prednisone.", ["1"], "The cough eased.")
    assert (found.verdict, found.citations) == (Verdict.UNCONFIRMED, ["1"])


def test_a_rejected_sentence_that_cites_nothing_is_not_dropped_unseen():
    _, _, case = checked(*2 * ["Is one. |1|\nIs false. |9|"])
    assert case.method == "fallback"


def test_evidence_is_quoted_once_for_two_rejected_sentences():
    sentences, _, _ = checked(*2 * ["Is false. |2|\nIs wrong. |2|"])
    assert sentences == [(LONG[1], ["2"], "replaced", "not_stated")]


def test_an_answer_of_exactly_the_limit_is_not_rewritten():
    sentences, prompts, _ = checked(f"{words(75, 'one')} |1|")
    assert ([sentence[2] for sentence in sentences], len(prompts)) == (["supported"], 1)
