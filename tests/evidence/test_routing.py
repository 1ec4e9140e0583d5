import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa.charts.asks import MOST_ASKS, split_asks
from ehrqa.clinical.language import is_english
from ehrqa.config import RouteSettings
from ehrqa.engines.protocol import Reply
from ehrqa.evidence.routing import ROUTE_LABELS, parts_of, route
from ehrqa.evidence.selection import select
from ehrqa.profiles import applicable, load_settings
from ehrqa.records import Route, one_line
from ehrqa.runs.materials import load_materials
from ehrqa.runs.status import format_summary, summarise
from ehrqa.stages import vote_stage
from tests.support import ROOT, ehrqa, make_case, write_run


class Reader:
    """Chooses by a word in capitals."""

    def __init__(self):
        self.voted = []

    def complete(self, requests):
        return [self.reply("".join(r.prompt).rpartition("\n\n")[2], r.choices) for r in requests]

    def reply(self, text, choices):
        if "MUTE" in text and choices == ROUTE_LABELS:
            return Reply(logprobs=[-20.0] * 4)
        if choices == ROUTE_LABELS:
            words = ("HELP", "?", "BILL", "THANKS")
            weights = [100.0 * (word in text) / 2**at + 0.1 for at, word in enumerate(words)]
        else:
            self.voted.append(text)
            question, sentence = text.split("\n")[1:3]
            weights = [1e4 * (sentence.split()[-1].strip(".") in question) + 0.001, 0.001, 1]
        return Reply(logprobs=[math.log(weight / sum(weights)) for weight in weights])


def routed(*messages, profile="cluster", **fields):
    engine = Reader()
    cases = [
        make_case("About aspirin.", "About scan.", question="", narrative=text, **fields)
        for text in messages
    ]
    materials = load_materials(load_settings(profile), lambda _: None)
    done = vote_stage(materials, engine)(cases)
    for case in done:
        select(case, materials.settings.select)
    return done, engine


def test_only_a_clinical_message_spends_votes():
    cases, engine = routed(
        "My BILL. Also HELP me. Bye.", "My BILL.", "THANKS", "My scan?", "MUTE scan"
    )
    assert [case.route for case in cases] == [
        "urgent",
        "administrative",
        "no_reply",
        "clinical",
        "clinical",  # by the small router
    ]
    assert cases[0].urgent_words == "Also HELP me."
    assert [len(case.evidence) for case in cases] == [0, 0, 0, 1, 1]
    assert len(engine.voted) == 4


def test_a_language_model_alone_cannot_set_a_clinical_question_aside():
    [case], _ = routed("BILL asked me: should my metoprolol go back in the pill box")
    assert case.route == "clinical"


def test_a_case_that_failed_is_routed_too():
    [case], _ = routed("HELP my DAD", failure="no_notes")
    assert (case.status, case.route) == ("failed", "urgent")


def test_an_emergency_at_the_end_of_a_long_message_is_found():
    [case], _ = routed("My BILL is wrong. " * 1000 + "Now HELP.")
    assert (case.route, case.urgent_words) == ("urgent", "Now HELP.")


def test_each_question_finds_its_own_evidence():
    [case], engine = routed("Can I take aspirin? Also, what did my scan show?")
    assert case.asks == ["Can I take aspirin?", "Also, what did my scan show?"]
    assert [(s.label, s.answers) for s in case.sentences] == [
        ("essential", [0]),
        ("essential", [1]),
    ]
    assert len(engine.voted) == 4


@pytest.mark.parametrize("profile", ["paper", "smoke"])
def test_the_published_method_does_not_route(profile):
    [case], _ = routed("HELP", profile=profile)
    assert (case.route, case.asks) == (None, [])


@pytest.mark.parametrize("name", ["laptop", "cluster"])
def test_the_shared_tasks_cases_are_neither_routed_nor_replied_to(name):
    own = applicable(load_settings(name), messages=False, charts=False)
    assert (own.route.enabled, own.answer.voice, own.uses_encoder) == (False, "clinician", False)


def test_a_table_without_narratives_is_warned_of_once():
    folder = ROOT / "tests/data/format-1/input"
    plan = ["plan", folder / "questions.csv", "--notes", folder / "notes.csv"]
    assert ehrqa(*plan).stderr.count("are not routed") == 1
    assert "routed" not in ehrqa(*plan, "--profile", "paper").stderr


def test_the_urgent_come_first_in_the_summary_and_on_the_page(tmp_path):
    cases = [make_case("A.", case_id=f"c{n}", failure="no_notes") for n in range(3)]
    cases += [make_case("A.", case_id="last", route=Route.URGENT, urgent_words="Why")]
    summary = summarise(write_run(tmp_path / "run", cases))
    assert format_summary(summary).startswith("URGENT     1 to read first")
    assert "1 urgent, 0 clinical, 0 administrative, 0 no_reply, 3 not routed" in format_summary(
        summary
    )
    ehrqa("report", tmp_path / "run", "-o", tmp_path / "page.html", "--limit", 1)
    assert '"case_id":"last"' in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("My mouth is dry. Is it the new pill? Anything I can do about that?", 1),
        ("Dr. Lee saw me Friday. What did the scan show", 1),
        ("what was my a1c and when is my next visit", 2),
        ("1) what was my PSA 2) when is it checked again 3) what did the echo say", 3),
        ("Is the biopsy back? Also I need to know my warfarin dose.", 2),
    ],
)
def test_a_message_is_split_into_its_questions(message, count):
    assert len(split_asks(message)) == count


@given(
    st.lists(
        st.sampled_from(["why", "and what", "is it", "also", "ok.", "me?", "2)", "x" * 99, "\n"])
    )
)
def test_splitting_loses_no_word(words):
    message = " ".join(words)
    assert " ".join(split_asks(message)) == one_line(message)
    assert len(split_asks(message)) <= MOST_ASKS
    assert " ".join(parts_of(message)).split() == message.split()


@pytest.mark.parametrize(
    ("message", "english"),
    [
        ("ozempic dose?", True),
        ("My son and ma want to know the dose", True),
        ("Hola, ¿cuánto tengo que tomar?", False),
        ("gracias", False),
        ("我的药应该吃多少", False),
        ("Jaką dawkę leku powinienem teraz przyjmować rano oraz wieczorem", False),
    ],
)
def test_other_languages_are_noticed(message, english):
    assert is_english(message) == english


def by_table(message, **chances):
    """A router that knows each piece by its first word, and cannot tell of any other."""
    case = make_case("A.", question="", narrative=message)
    route([case], lambda texts: [chances.get(t.split()[0]) for t in texts], RouteSettings())
    return case.route


def test_an_alarm_in_one_piece_stands_though_another_cannot_be_read():
    unread = "unread " * 857
    assert by_table(f"{unread} help", help=[1, 0, 0, 0]) == "urgent"
    assert by_table(f"{unread} bill", bill=[0, 0, 1, 0]) is None


def test_thanks_that_asks_something_needs_a_reply():
    assert by_table("thanks again", thanks=[0, 0, 0, 1]) == "no_reply"
    assert by_table("thanks and when?", thanks=[0, 0, 0, 1]) == "administrative"
