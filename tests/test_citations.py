import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.answer.citations import read_draft

EVIDENCE = {str(number): f"Note sentence {number}." for number in range(1, 7)}


def read(reply, evidence=EVIDENCE, **options):
    return [(s.text, s.citations) for s in read_draft(reply, evidence, **options).sentences]


@pytest.mark.parametrize(
    ("citation", "ids"),
    [
        ("|2|", "2"),
        ("|2, 4|", "24"),
        ("[2]", "2"),
        ("[2][4]", "24"),
        ("[2], [4]", "24"),
        ("[**5**, **6**]", "56"),
        ("**[2]**", "2"),
        ("[**5**]", "5"),
        ("(sentences 2, 4)", "24"),
        ("(Sentence 2 and 4)", "24"),
        ("|1| |2|", "12"),
        ("|1||2|", "12"),
        ("|1|2|", "12"),
        ("|3-5|", "345"),
        ("[3–5]", "345"),
        ("[S2; S4]", "24"),
        ("【2】", "2"),
        ("|2,2,99|", "2"),
        ("|2,1-999999999|", "2"),
    ],
)
@pytest.mark.parametrize("layout", ["He got better. {}", "He got better {}.", "He got better.\n{}"])
def test_every_shape_is_read(citation, ids, layout):
    assert read(layout.format(citation)) == [("He got better.", list(ids))]


@pytest.mark.parametrize(
    "reply",
    [
        "It hurt. |1|\nIt healed. |2|",
        "It hurt. |1| It healed. |2|",
        "It hurt |1| It healed |2|",
        "It hurt [1]. It healed [2].",
        "It hurt.|1|\r\n\r\nIt healed.|2|.",
        "|1| It hurt. |2| It healed.",
        "1. It hurt. |1|\n2. It **healed**. |2|",
        "<think>Maybe |3|.</think>\n```text\n- It hurt. |1|\n- It healed. |2|\n```",
        "Sure! Here is the summary:\n\nIt hurt. |1|\nIt healed. |2|\n\nWord count: 4",
        "Here's the answer: It hurt. |1|\nIt healed. |2|\nIt healed. |2|\nI hope this helps!",
        "It hurt. |1|\nIt healed.\nSources: 2",
    ],
)
def test_every_layout_is_read(reply):
    assert read(reply) == [("It hurt.", ["1"]), ("It healed.", ["2"])]


@pytest.mark.parametrize(
    "text",
    [
        "Dr. Lee gave 2.5 mg b.i.d. for E. coli.",
        "Your INR was high (4).",
        "> 100,000 colonies grew.",
        "- 2 L was the balance.",
        "Here is the reason you had heparin at 10:30 on Monday.",
        "The score was low (3) on arrival.",
        "She was seen on [**2019-3-4**] in [**Hospital 1**].",
        "It lasted 3-5 days (about a week).",
        "The dose fell from 5 to 2 (from 3 to 1 at night).",
    ],
)
def test_ordinary_text_is_kept_whole(text):
    assert read(f"{text} |1|") == [(text, ["1"])]


@pytest.mark.parametrize("gap", [" Lasix today.", "\nthe Lasix."])
def test_a_citation_inside_a_sentence_does_not_end_it(gap):
    whole = f"You were not given {gap.strip()}"
    assert read(f"You were not given |1|{gap} |2|") == [(whole, ["1", "2"])]
    assert read(f"You were not given |1|{gap}") == [(whole, ["1"])]


def test_a_closing_list_of_sources_is_not_added_to_a_cited_sentence():
    assert read("It hurt. |2|\nSources: 1, 4") == [("It hurt.", ["2"])]


def test_the_notes_own_brackets_are_not_citations():
    assert read("See table [2]. |1|", {"1": "In table [2].", "2": "x"}) == [
        ("See table [2].", ["1"])
    ]


def test_ids_need_not_be_numbers():
    assert read("It hurt. |a-1, 007|", {"a-1": "", "007": "", "7": ""}) == [
        ("It hurt.", ["a-1", "007"])
    ]


def test_made_up_ids_are_counted():
    draft = read_draft("It hurt. |1,40|\nIt healed. |41|", EVIDENCE)
    assert ([s.citations for s in draft.sentences], draft.dropped_ids) == ([["1"], []], 2)


@pytest.mark.parametrize(
    "reply", ["", "|1|", "I'm sorry, I can't help with that. |1|", "<think>It hurt. |1|", "No ids."]
)
def test_unusable_replies_give_nothing(reply):
    assert read(reply) == []


def test_a_reply_that_ran_out_of_tokens_loses_its_unfinished_sentence():
    assert read("It hurt. |1|\nIt healed [2] but did not", cut=True) == [("It hurt.", ["1"])]
    assert read("It hurt. |1|\nIt healed. |2,1", cut=True) == [("It hurt.", ["1"])]


@given(
    st.lists(st.sampled_from([*"|[]()*,.-\n 179", "Word", " and ", "Sources:", "\ue000"])).map(
        "".join
    )
)
def test_any_reply_cites_only_the_evidence(reply):
    for text, citations in read(reply):
        assert set(citations) <= EVIDENCE.keys()
        assert text == " ".join(text.split())
        assert "\ue000" not in text
