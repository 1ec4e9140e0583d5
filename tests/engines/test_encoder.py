import random

import numpy as np
import pytest

from ehrqa.engines.encoders import Recent
from ehrqa.profiles import load_settings
from jobs.measure.inboxes import read_inbox


def test_only_new_texts_are_made_and_the_least_recent_are_dropped():
    recent, asked = Recent(4, len), []

    def get(*texts):
        return recent.get(texts, lambda new: asked.append(new) or [(t, t.upper()) for t in new])

    assert get("a", "bb", "a") == ["A", "BB", "A"]
    assert get("a", "cc") == ["A", "CC"]
    assert get("a", "bb", "larger than the room") == ["A", "BB", "LARGER THAN THE ROOM"]
    assert asked == [["a", "bb"], ["cc"], ["bb", "larger than the room"]]


@pytest.fixture(scope="module")
def lines():
    cases = read_inbox("aci", load_settings("laptop"))
    return [*list(dict.fromkeys(s.line for c in cases for s in c.sentences))[:60], "", "a " * 300]


def new_encoder(**options):
    from ehrqa.engines.encoders import SentenceEncoder

    return SentenceEncoder(load_settings("laptop").encoder.model, **options)


@pytest.mark.slow
def test_a_vector_does_not_depend_on_the_texts_beside_it(lines):
    together = dict(zip(lines, new_encoder().encode(lines), strict=True))
    generator, encoder = random.Random(0), new_encoder()
    left = generator.sample(lines, len(lines))
    while some := left[: generator.choice((1, 1, 3, 11))]:
        left = left[len(some) :]
        for line, own in zip(some, encoder.encode(some), strict=True):
            assert np.array_equal(own.vector, together[line].vector)
            assert np.array_equal(own.word_vectors, together[line].word_vectors)


@pytest.mark.slow
def test_vectors_are_those_of_plain_transformers(lines):
    from transformers import AutoModel, AutoTokenizer

    name = load_settings("laptop").encoder.model
    model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    for line, vector in zip(lines[-8:], new_encoder(gpu=True).embed(lines[-8:]), strict=True):
        tokens = tokenizer(line, truncation=True, max_length=256, return_tensors="pt")
        expected = model(**tokens).last_hidden_state[0].mean(0).detach().numpy()
        assert vector == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)
