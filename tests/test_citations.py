import time
from pathlib import Path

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
        ("【2†L1-L2】【4†L1】", "24"),
        ("【2†L1-L2, L5; 4†L3】", "24"),
        ("【2:0†source】", "2"),
        ("[2†source]", "2"),
        ("[^2][^4]", "24"),
        ("^[2]", "2"),
        ("^2^", "2"),
        ("²", "2"),
        ("²,⁴", "24"),
        ("<sup>2, 4</sup>", "24"),
        ("<sup>[2]</sup>", "2"),
        ("<cite>2</cite>", "2"),
        ("[cite: 2, 4]", "24"),
        ("[doc2]", "2"),
        ("[[2]](#2)", "2"),
        (r"\[2\]", "2"),
        (r"\cite{2,4}", "24"),
        ("［2，4］", "24"),
        ("｜2｜", "2"),
        ("`|2|`", "2"),
        ("<|2|>", "2"),
        ("|3‑5|", "345"),
        ("(see [2], [4])", "24"),
        ("(Source: |2|)", "2"),
        ("Source: [2]", "2"),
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
        "It hurt [1]. It healed. Sources: 2",
        "It hurt [1]. It healed [2]. Sources: [1], [2]",
        "It hurt.\nSource: 1\nIt healed.\nSource: 2",
        "It hurt. Source: [1] It healed. Source: [2]",
        "It hurt [1].\nSource: [1] Pain.\nIt healed [2].\nSource: [2] Healing.",
        "[1] It hurt.\n[2] It healed.",
        "[1] It hurt.\n[2] It healed.\n\nSources:\n[1] Pain.\n[2] Healing.",
        "[1] It hurt.\n[2] It healed.\n\n[1] Note sentence 1.\n[2] Note sentence 2.",
        "It hurt. |1|\n|2| It healed.",
        "It hurt. |1|\nEvidence:\nIt healed. |2|",
        "Evidence:\nIt hurt. |1|\nIt healed. |2|",
        "Response: It hurt. |1|\nIt healed. |2|",
        "**Answer to your question (under 75 words):** It hurt. |1|\n*It healed.* |2|",
        "Here's a summary of the evidence in plain language: It hurt. |1|\nIt healed. |2|",
        "What happened:\n- It hurt. |1|\n- It healed. |2|",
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
        "Response to chemotherapy: none.",
        "Response: Partial, after two cycles.",
        "Final response to steroids: It was poor.",
        "Answer to treatment was slow: two weeks.",
        "Summary of the scan: no clot.",
        "Summary in the cardiology letter: no change.",
        "Here is the summary of your biopsy: benign.",
        "Question: possible clot.",
        "Source: urine.",
        "Summary: none.",
        "Sources of bleeding: none found.",
        "Evidence of infection: none.",
        "Analysis of the fluid showed no cancer.",
        "Reasoning: the clot was small.",
        "Thought process: linear.",
        "The physician assistant finalised the plan.",
        "BMI was 31 kg/m² and WBC 4 x 10⁹/L, 10^3 or 10^{3} per mm<sup>3</sup>.",
        "Troponin was <5 and later >40.",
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


SAMPLES = Path(__file__).parent / "data/faults/replies"
ANSWER = "You had furosemide for extra fluid. |2|\nIt was stopped after a kidney test rose. |3,5|"
RIGHT = [
    ("You had furosemide for extra fluid.", ["2"]),
    ("It was stopped after a kidney test rose.", ["3", "5"]),
]
MUSING = "Maybe the kidneys failed |3|.\nFinal answer:\nThey failed. |3|"
MARKERS = [
    ("<think>", "</think>"),
    ("<THINKING>", "</think>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<ifm|think_fast>", "</ifm|think_fast>"),
    ("<think:6124c78e>", "</think:6124c78e>"),
    ("<think>", "</think>\n<answer>"),
    ("[THINK]", "[/THINK]"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel>thought\n", "<channel|>"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
]


@pytest.mark.parametrize("name", ["thinking-markers", "sources-list", "dagger-citations"])
def test_the_sample_replies(name):
    assert read((SAMPLES / f"{name}.txt").read_text()) == RIGHT


def test_the_sample_that_looks_like_a_preamble():
    reply = (SAMPLES / "looks-like-a-preamble.txt").read_text()
    assert read(reply) == [("Response to chemotherapy: none.", ["1"])]


@pytest.mark.parametrize(("opening", "closing"), MARKERS)
def test_thinking_is_never_cited(opening, closing):
    assert read(opening + MUSING + closing + ANSWER) == RIGHT
    assert read(MUSING + closing + ANSWER) == RIGHT
    assert read(opening + MUSING, cut=True) == []


@pytest.mark.parametrize(
    "before",
    [
        "Here is my thought process: Maybe |3|. Here is my response: ",
        "Here are my reasoning steps:\nMaybe |3|.\n[BEGIN FINAL RESPONSE]\n",
        "## Thinking\nMaybe |3|.\n## Final Response\n",
        "Thinking Process:\nMaybe |3|.\n</think>",
        "<think>I end with </think> later. Maybe |3|.</think>",
        "<think>I use <think> and <answer>. Maybe |3|.</think>",
        "Maybe |3|.<answer>",
        "**Reasoning:** Maybe |3|.\n**Answer:** ",
        "<|channel|>final<|message|>",
        "final",
        "<|start_header_id|>assistant<|end_header_id|>",
        "<bos><start_of_turn>model\n",
    ],
)
def test_only_what_follows_the_thinking_is_read(before):
    assert read(before + ANSWER) == RIGHT


@pytest.mark.parametrize(
    "start",
    ["Okay, so the user asks. ", "Thinking Process:\n", "thought\n", "[THINK]<think></think>"],
)
def test_thinking_that_never_ends_gives_nothing(start):
    assert read(f"{start}Maybe the kidneys failed |3|. But", cut=True) == []


@pytest.mark.parametrize(
    "token",
    ["<|eot_id|>", "</s>", "<end_of_turn>", "<turn|>", "<｜end▁of▁sentence｜>", "</answer>"],
)
def test_control_tokens_are_dropped(token):
    assert read(ANSWER + token) == RIGHT
    assert read(f"It hurt [1].{token}") == [("It hurt.", ["1"])]


@pytest.mark.parametrize(
    "heading",
    ["", "---", "Sources:", "### References", "*Evidence used*", "📚 Citations", "From the chart:"],
)
@pytest.mark.parametrize(
    "entry",
    [
        "[{0}] Something happened.",
        "- |{0}|: something happened",
        "1. **[{0}]** – “Something happened.”",
        "[^{0}]: Something happened.",
        "Source [{0}]: Something happened.",
        "| {0} | Something happened. |",
        "Sentence {0}: Something happened.",
        "- Note sentence {0}. |{0}|",
    ],
)
def test_a_list_of_sources_adds_no_sentences(heading, entry):
    entries = "\n".join(entry.format(i) for i in "235")
    assert read(f"{ANSWER}\n\n{heading}\n{entries}\nI hope this helps.") == RIGHT


@pytest.mark.parametrize(
    "sources",
    [
        " Sources: [2] Furosemide was given. [3] Creatinine rose.",
        "\nReferences:\n- Furosemide order [2]\n- Laboratory results [3]",
        "\nSources: Furosemide order [2]; laboratory results [3]",
    ],
)
def test_a_list_may_run_on_or_describe_its_sources(sources):
    assert read(ANSWER + sources) == RIGHT


@pytest.mark.parametrize(
    "sources",
    ["Sources: 2, 3", "**Sources used:** 2 and 3", "Sources\n[2] [3]", "Sources:\n[2] A.\n[3] B."],
)
def test_a_list_of_sources_cites_for_an_answer_that_cites_nothing(sources):
    assert read(f"It hurt.\nIt healed.\n{sources}") == [
        ("It hurt.", ["2", "3"]),
        ("It healed.", ["2", "3"]),
    ]


def test_a_citation_takes_no_text_with_it():
    assert read("IV fluids: |2|") == [("IV fluids.", ["2"])]
    assert read("Fever |1|>38 today.") == [("Fever>38 today.", ["1"])]


def test_an_answer_may_quote_its_evidence():
    assert len(read("It hurt. |1,2|\nNote sentence 2. |2|")) == 2
    assert len(read("Note sentence 1. |1|\nNote sentence 2. |2|")) == 2


def test_a_heading_stays_with_items_that_need_it():
    assert read("Response to chemotherapy:\nNone. |1|") == [
        ("Response to chemotherapy: None.", ["1"])
    ]
    assert read("Stopped:\n- Warfarin |1|\n- Aspirin |2|\nHeparin continues. |3|") == [
        ("Stopped: Warfarin.", ["1"]),
        ("Stopped: Aspirin.", ["2"]),
        ("Heparin continues.", ["3"]),
    ]


@pytest.mark.parametrize(
    ("heading", "kept"),
    [
        ("Here are the medicines that were stopped:", "The medicines that were stopped:"),
        ("Based on your notes, these were stopped:", "These were stopped:"),
        ("Do not take:", "Do not take:"),
    ],
)
@pytest.mark.parametrize("bullet", ["- ", ""])
def test_every_item_of_a_list_keeps_what_its_heading_says(heading, kept, bullet):
    reply = f"{heading}\n{bullet}Your warfarin |1|\n{bullet}Aspirin |2|\nHeparin continues. |3|"
    assert [text for text, _ in read(reply)] == [
        f"{kept} Your warfarin.",
        f"{kept} Aspirin.",
        "Heparin continues.",
    ]


PIECES = [*"|[]()【】†²*_:.\n 12", "Word", "Sources:", "Answer", "<sup>", "</s>", "\n- ", "A. "]
noise = st.lists(st.sampled_from(PIECES)).map("".join)


@given(st.sampled_from(MARKERS), noise, noise)
def test_no_thinking_changes_the_answer(markers, before, after):
    assert read(f"{markers[0]}{before} Maybe |3|. {after}{markers[1]}{ANSWER}") == RIGHT


@given(st.lists(st.sampled_from(PIECES + [m for pair in MARKERS for m in pair])), st.booleans())
def test_any_mix_of_markers_and_lists_can_be_read(pieces, cut):
    for text, citations in read("".join(pieces), cut=cut):
        assert set(citations) <= EVIDENCE.keys()
        assert "\ue000" not in text


@pytest.mark.parametrize(
    "unit", [*"[|(<*_ \n²1", "<think>", "<|a", "A. ", "word\n", "[1]\n", "|1,", "- ", "Sources: ["]
)
def test_a_looping_reply_is_read_in_linear_time(unit):
    start = time.process_time()
    read(unit * (60_000 // len(unit)) + "x", cut=True)
    assert time.process_time() - start < 3
