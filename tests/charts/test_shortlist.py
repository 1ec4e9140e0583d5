from hypothesis import given
from hypothesis import strategies as st

from ehrqa.charts.search import ChartIndex
from ehrqa.records import Sentence


def chart(*notes):
    return [
        Sentence(id=f"{number}.{index}", text=text, note_id=str(number), paragraph=number)
        for number, note in enumerate(notes)
        for index, text in enumerate(note)
    ]


def shortlist(query, sentences, budget):
    return [sentences[place] for place in sorted(ChartIndex(sentences).best(query, budget))]


def routine(name, count=30):
    return [f"Routine entry {name}{number}." for number in range(count)]


def ids(sentences):
    return [sentence.id for sentence in sentences]


def test_neighbours_come_along_but_not_from_another_note():
    story = ["He had black stools.", "Warfarin was stopped.", "An ulcer was found."]
    sentences = chart(routine("a"), story, routine("b"))
    assert ids(shortlist("Why stop my warfarin?", sentences, 3)) == ["1.0", "1.1", "1.2"]


def test_a_section_stays_together():
    sentences = chart([*routine("a"), "Warfarin 5 mg.", *routine("b")])
    for sentence in sentences[30:38]:
        sentence.section = "Medications"
    assert shortlist("warfarin", sentences, 8) == sentences[30:38]


def test_plain_words_find_shorthand():
    sentences = chart(["AKI resolved."], routine("a"))
    assert ids(shortlist("How are my kidneys?", sentences, 1)) == ["0.0"]


def test_a_lone_match_survives_a_passage_that_matches_more():
    wordy = [f"Knee pain and swelling, visit {number}." for number in range(40)]
    aside = [*routine("a", 60), "Colchicine given.", *routine("b", 60)]
    sentences = chart(aside, wordy, routine("c"))
    assert "0.60" in ids(shortlist("knee pain swelling colchicine", sentences, 20))


def test_only_the_newest_copy_is_kept():
    sentences = chart(["Warfarin was held."], routine("a"), ["Warfarin  was\nheld."], routine("b"))
    kept = shortlist("warfarin", sentences, 10)
    assert [sentence.id for sentence in kept if "Warfarin" in sentence.text] == ["2.0"]


def test_the_newest_are_kept_when_nothing_matches():
    sentences = chart(routine("a"), routine("b", 5))
    assert shortlist("the zebra", sentences, 5) == shortlist("", sentences, 5) == sentences[-5:]


texts = st.sampled_from(["pain", "no pain", "the", "", "fever and pain", "é", "1/2"])


@given(
    texts,
    st.lists(st.lists(texts, min_size=1, max_size=30), min_size=1, max_size=4),
    st.integers(1, 12),
)
def test_the_budget_is_filled_in_order_without_copies(query, notes, budget):
    sentences = chart(*notes)
    kept = shortlist(query, sentences, budget)
    assert kept == [sentence for sentence in sentences if sentence in kept]
    distinct = len({sentence.text for sentence in sentences})
    assert len(kept) == len({sentence.text for sentence in kept}) == min(budget, distinct)


def test_scores_are_those_of_bm25s_to_the_last_digit():
    """Profiles were fitted on what that library kept. The values are its own, at 0.3.17."""
    lines = [
        "Fever and cough since Monday.",
        "No fever.",
        "The cough is dry, and the cough wakes her at night.",
        "Started on azithromycin for the cough.",
        "Blood pressure is well controlled.",
        "It is so.",
    ]
    query = "Why do I still cough at night, with a fever? The cough is worse."
    own = ChartIndex(chart(lines)).scores(query)[0]
    assert own.tolist() == [0.8202791773442684, 0.5743237880946302, 1, 0.5412944197346516, 0, 0]
