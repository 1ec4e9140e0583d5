import pytest
from hypothesis import given
from hypothesis import strategies as st

from ehrqa import InputError
from ehrqa.charts.currency import mark_outdated
from ehrqa.charts.red_flags import load_red_flags
from ehrqa.config import RouteSettings
from ehrqa.records import Sentence

FLAGS = load_red_flags(RouteSettings(enabled=True))


def alarm(message, *chart):
    """Each sentence of the chart begins with its date."""
    sentences = [Sentence(id=line[:10], date=line[:10], text=line[11:]) for line in chart]
    mark_outdated(sentences, {})
    return FLAGS.alarm(message, sentences, "2025-10-14")


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("i have been thinking about taking all my neurontin at once.", "overdose"),
        ("Me quiero morir, tomé muchas pastillas", "suicide"),
        ("Refill please. I DON’T WANT TO LIVE", "suicide"),
        ("No fever, but I have chest pain.", "chest pain"),
        ("I never had chest pain like this.", "chest pain"),
        ("Had chest pain years ago and it is back today.", "chest pain"),
        ("No puedo dormir, quiero morirme.", "suicide"),
        ("I'm not ok, suicidal.", "suicide"),
        ("No appetite, chest pain, sweating.", "chest pain"),
        ("I have chest pain and a history of heart attack.", "chest pain"),
        (f"No {' or '.join(['sore throat'] * 35)} but I have chest pain", "chest pain"),
        ("No puedo respirar", "breathing"),
        ("I fell and I am on Eliquis.", "blood thinner"),
    ],
)
def test_a_red_flag_is_found(message, reason):
    assert reason in alarm(message).reason


@pytest.mark.parametrize(
    "message",
    [
        "No chest pain, fainting or trouble breathing.",
        "I am not suicidal.",
        "No tengo dolor de pecho.",
        "This knee is killing me.",
        "Me muero de hambre.",
        "I had chest pain ten years ago.",
        "What should I do if I get chest pain?",
        "Can reflux cause chest pain?",
        "I fell on the ice.",
    ],
)
def test_denials_figures_of_speech_and_the_past_are_not(message):
    assert alarm(message) is None


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ("I bumped my head.", "2025-01-01 Continue Coumadin 5 mg."),
        ("I fell.", "2025-01-01 Stop warfarin and start apixaban."),
        ("My temp is 101.", "2025-10-06 FOLFOX cycle 3 given."),
        ("A mild fever.", "2025-10-06 Chemo given 3 days ago, call if fever."),
        ("Tengo fiebre.", "2025-10-06 s/p lap chole POD#1."),
        ("I have a headache.", "2025-10-01 NSVD of a healthy girl."),
    ],
)
def test_a_risk_in_the_chart_raises_an_ordinary_complaint(message, line):
    assert alarm(message) is None
    assert alarm(f"Hello. {message}", line)[1:] == (
        message,
        Sentence(id=line[:10], date=line[:10], text=line[11:]),
    )


@pytest.mark.parametrize(
    ("message", "chart"),
    [
        ("I fell.", ["2025-01-01 Continue warfarin.", "2025-03-01 Stop warfarin."]),
        ("I fell.", ["2025-01-01 Not on anticoagulation."]),
        ("I fell.", ["2025-01-01 Mother takes warfarin."]),
        ("I have a fever.", ["2024-10-06 FOLFOX cycle 3 given."]),
    ],
)
def test_a_risk_that_is_over_or_someone_elses_does_not(message, chart):
    assert alarm(message, *chart) is None


def test_an_answer_takes_up_the_question_before_it():
    asked, warned = "Have you had thoughts of killing yourself?", "Call 911 for chest pain."
    assert FLAGS.alarm("Yes, every day.", [], None, asked).words == "Yes, every day."
    assert not FLAGS.alarm("No, never.", [], None, asked)
    assert not FLAGS.alarm("Yes, I will.", [], None, warned)


def test_a_site_edits_the_file(tmp_path):
    own = RouteSettings(enabled=True, red_flags=str(file := tmp_path / "flags.toml"))
    file.write_text('[flags."a pump alarm"]\nsays = ["lvad ... alarm*"]')
    assert load_red_flags(own).alarm("My LVAD is alarming", [], None).reason == "a pump alarm"
    file.write_text('[flags.x]\nsays = ["$missing"]')
    with pytest.raises(InputError, match=r"route.red_flags.*missing"):
        load_red_flags(own)


@given(st.text(), st.text())
def test_no_other_sentence_hides_a_flag(before, after):
    assert alarm(f"{before}. Hello. I want to kill myself. Bye. {after}")
