"""Reading what a writer gives back."""

import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.answer.drafts import read_fields, read_pipes, reply_schema
from ehrqa.engines.protocol import Reply
from tests.standin import fields
from tests.support import ROOT

EVIDENCE = list("123456")


def read(reply, evidence=EVIDENCE, **options):
    draft = read_pipes(Reply(text=reply, **options), evidence)
    return [(s.text, s.citations) for s in draft.sentences if s.citations]


def read_json(reply, **options):
    draft = read_fields(Reply(text=reply, **options), EVIDENCE)
    return draft and [(s.text, s.citations) for s in draft.sentences]


def test_the_schema_allows_only_what_was_shown():
    schema = reply_schema(["4", "9"], questions=2)
    jsonschema.validate(json.loads(fields(("It hurt.", "9"), open_questions=[2])), schema)
    for wrong in (fields(("A.", "5")), fields(("A.",)), fields(open_questions=[3]), "{}"):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(json.loads(wrong), schema)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("It hurt. It healed.", ["It hurt.", "It healed."]),
        ("It hurt [2].\nIt healed", ["It hurt.", "It healed."]),
        ("Stopped:\n- Warfarin\n- Aspirin", ["Stopped: Warfarin.", "Stopped: Aspirin."]),
        ("Dr. Lee gave 2.5 mg for E. coli [250].", ["Dr. Lee gave 2.5 mg for E. coli [250]."]),
        ("No, it is benign. Yes.", ["It is benign."]),
        ("Stop it. The plan is:", ["Stop it.", "The plan is."]),
        ("Hgb | 3 | g/dL.", ["Hgb | 3 | g/dL."]),
        ("Half a \ud83d character.", ["Half a ? character."]),
        ("No fracture was seen.", ["No fracture was seen."]),
    ],
)
def test_each_sentence_stands_alone_however_it_was_packed(text, sentences):
    assert read_json(fields((text, "2"))) == [(sentence, ["2"]) for sentence in sentences]


def test_an_item_that_leads_into_the_next_is_joined_to_it():
    reply = fields(("Avoid these:", "1"), ("Ibuprofen, naproxen", "2"))
    assert read_json(reply) == [("Avoid these: Ibuprofen, naproxen.", ["1", "2"])]


@pytest.mark.parametrize(
    "around", ["```json\n%s\n```", '<think>{"sentences": []}</think>%s', "Here: %s<|eot_id|>"]
)
def test_a_server_may_ignore_the_schema(around):
    assert read_json(around % fields(("It hurt.", 2, "77"))) == [("It hurt.", ["2"])]


@pytest.mark.parametrize("reply", ["", "It hurt. |1|", "[]", "{}", fields(("It hurt.", "1"))[:-9]])
def test_anything_else_is_no_draft_at_all(reply):
    assert read_json(reply) is None


@given(st.text(), st.lists(st.sampled_from("1279")))
def test_any_text_in_a_field_cites_only_the_evidence(text, cited):
    for sentence, citations in read_json(fields((text, *cited))):
        assert set(citations) <= set(EVIDENCE)
        assert sentence.encode().decode() == " ".join(sentence.split())


@pytest.mark.parametrize(
    ("citation", "ids"),
    [
        ("|2|", "2"),
        ("|2, 4|", "24"),
        ("[2], [4]", "24"),
        ("[**5**, **6**]", "56"),
        ("(Sentences 2 and 4)", "24"),
        ("|1| |2|", "12"),
        ("|1||2|", "12"),
        ("|1|2|", "12"),
        ("|3-5|", "345"),
        ("|2,2,99|", "2"),
        ("|2,1-999999999|", "2"),
    ],
)
@pytest.mark.parametrize("layout", ["He got better. {}", "He got better {}.", "He got better.\n{}"])
def test_the_shapes_that_the_tasks_teams_met_are_read(citation, ids, layout):
    assert read(layout.format(citation)) == [("He got better.", list(ids))]


@pytest.mark.parametrize(
    "reply",
    [
        "It hurt. |1| It healed. |2|",
        "It hurt.|1|\r\n\r\nIt healed.|2|.",
        "1. It hurt. |1|\n2. It **healed**. |2|",
        "<think>Maybe |3|.</think>\n```text\n- It hurt. |1|\n- It healed. |2|\n```",
        "Sure! Here is the summary:\n\nIt hurt. |1|\nIt healed. |2|\nIt healed. |2|\nWord count: 4",
        "It hurt [1]. It healed [2].\n\n[1] Pain.\n[2] Healing.",
        "It hurt [1]. It healed [2].\n### References\n- Pain [1]",
    ],
)
def test_every_layout_is_read(reply):
    assert read(reply) == [("It hurt.", ["1"]), ("It healed.", ["2"])]


@pytest.mark.parametrize(
    "text",
    [
        "Your INR was high (4).",
        "- 2 L was the balance.",
        "She was seen on [**2019-3-4**] in [**Hospital 1**].",
        "Response to chemotherapy: none.",
        "Sources of bleeding: none found.",
        "Analysis of the fluid showed no cancer.",
        "Thought process: linear.",
        "Troponin was <5 and later >40.",
    ],
)
def test_ordinary_text_is_kept(text):
    assert read(f"{text} |1|") == [(text.replace("**", ""), ["1"])]


def test_a_citation_inside_a_sentence_does_not_end_it():
    assert read("You were not given |1| Lasix. |2|") == [("You were not given Lasix.", ["1", "2"])]


def test_a_wrapped_sentence_keeps_its_start():
    assert read("You were not given\nthe Lasix. |2|") == [("You were not given the Lasix.", ["2"])]


@pytest.mark.parametrize("bullet", ["- ", ""])
def test_every_item_of_a_list_keeps_what_its_heading_says(bullet):
    reply = f"Do not take:\n{bullet}Warfarin |1|\n{bullet}Aspirin |2|\nHeparin continues. |3|"
    texts = ["Do not take: Warfarin.", "Do not take: Aspirin.", "Heparin continues."]
    assert [text for text, _ in read(reply)] == texts


def test_ids_need_not_be_numbers():
    assert read("It hurt. |a-1, 007|", ["a-1", "007", "7"]) == [("It hurt.", ["a-1", "007"])]


def test_made_up_ids_are_counted():
    assert read_pipes(Reply(text="It hurt. |1,40|\nIt healed. |41|"), EVIDENCE).dropped_ids == 2


@pytest.mark.parametrize("reply", ["", "|1|", "<think>It hurt. |1|", "No ids."])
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
        assert set(citations) <= set(EVIDENCE)
        assert text == " ".join(text.split())
        assert "\ue000" not in text


SAMPLES = ROOT / "tests/data/faults/replies"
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


@pytest.mark.parametrize("name", ["thinking-markers", "sources-list"])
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


PIECES = [*"|[]()【】†²*_:.\n 12", "Word", "Sources:", "Answer", "<sup>", "</s>", "\n- ", "A. "]
noise = st.lists(st.sampled_from(PIECES)).map("".join)


@given(st.sampled_from(MARKERS), noise, noise)
def test_no_thinking_changes_the_answer(markers, before, after):
    assert read(f"{markers[0]}{before} Maybe |3|. {after}{markers[1]}{ANSWER}") == RIGHT


@given(st.lists(st.sampled_from(PIECES + [m for pair in MARKERS for m in pair])), st.booleans())
def test_any_mix_of_markers_and_lists_can_be_read(pieces, cut):
    for text, citations in read("".join(pieces), cut=cut):
        assert set(citations) <= set(EVIDENCE)
        assert "\ue000" not in text
