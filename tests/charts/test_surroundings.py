from hypothesis import given
from hypothesis import strategies as st

from ehrqa.charts.cases import with_surroundings
from ehrqa.records import Sentence


def chart(*notes):
    texts = [(str(note), text) for note, own in enumerate(notes) for text in own]
    return [Sentence(id=str(n), note_id=note, text=text) for n, (note, text) in enumerate(texts, 1)]


def test_a_short_gap_is_given_whole_and_a_long_one_by_its_ends():
    filler = [f"Line {n} of the filler." for n in range(100)]
    first, second, third = with_surroundings(
        chart(["Title.", "One.", "Not so.", "Two.", *filler, "Three."]), {"2", "4", "105"}
    )
    assert (first.before, first.after, second.before, third.after) == (
        "Title.",
        "Not so.",
        None,
        None,
    )
    assert second.after.startswith("Line 0 of the filler.\nLine 1")
    assert (second.after[-1], third.before[0]) == ("…", "…")
    assert third.before.endswith("Line 99 of the filler.")


@given(st.lists(st.lists(st.integers(1, 300), max_size=8), max_size=4), st.sets(st.integers(1, 32)))
def test_surroundings_are_bounded_and_of_the_same_note(notes, kept):
    sentences = chart(*([f"note{n} " * size for size in own] for n, own in enumerate(notes)))
    found = with_surroundings(sentences, set(map(str, kept)))
    assert [s.id for s in found] == [s.id for s in sentences if int(s.id) in kept]
    for sentence in found:
        for text in filter(None, [sentence.before, sentence.after]):
            assert len(text) <= 800
            assert set(text.split()) <= {f"note{sentence.note_id}", "…"}
    assert not any(s.before or s.after for s in sentences)
