"""Each note is written with its expected headings: "text  => HEADING", or "=> #" for a heading."""

import pytest

from ehrqa.charts.splitting.sentences import split_note

NOTES = {
    "lead-ins": """
You were admitted with a stomach ulcer.

START taking these medications: => #
- pantoprazole 40 mg twice daily => START taking these medications

STOP taking these medications: => #
- ibuprofen 600 mg => STOP taking these medications
- aspirin 81 mg => STOP taking these medications

- Walk every day
""",
    "a page ends in a list": """
STOP TAKING: => #
- Warfarin 5 mg => STOP TAKING
- Naproxen => STOP TAKING

Page 1 of 2 => #

- Aspirin 81 mg => STOP TAKING
""",
    "a second header": """
STOP taking | Dose => #
Warfarin | 5 mg => STOP taking | Dose
CONTINUE taking | Dose => #
Metformin | 500 mg => CONTINUE taking | Dose
""",
    "group rows": """
Drug | Dose => #
STOP taking these | => #
Warfarin | 5 mg => Drug | Dose > STOP taking these
Aspirin | => Drug | Dose > STOP taking these
**As needed** | => #
Senna | 8 mg => Drug | Dose > As needed
""",
    "spaced items": """
Call us, day or night, if you have any of the following: => #

1. Chest pain => Call us, day or night, if you have any of the following

2. Return of dizziness => Call us, day or night, if you have any of the following

We enjoyed caring for you.
""",
    "lead-in with a full stop": """
Avoid the following foods.
- nuts => Avoid the following foods
Your visit is on Friday.
""",
    "markdown": """
# Discharge summary => #
## Medications => #
### Stop => #

These can make you bleed. => Medications > Stop

- naproxen 500 mg => Medications > Stop
  - last dose on Monday => Stop > naproxen 500 mg

Your next visit is on Friday.

## Hospital course => #

She did well.
""",
    "relatives": """
FAMILY HISTORY => #
Mother: => #
- breast cancer => FAMILY HISTORY > Mother
Father: => #
- MI at 50 => FAMILY HISTORY > Father
Neuro: => #
- intact => Neuro
""",
    "one relative a line": """
Family history => #

Mother: melanoma. => Family history
Maternal aunt: glaucoma. => Family history

The patient feels well.
""",
    "problems": """
**Assessment and Plan** => #
1. Heart failure => Assessment and Plan
   - Daily weights => Heart failure
2. AKI => Assessment and Plan
   a. Hold: => #
      - lisinopril => AKI > Hold
   b. Ultrasound => AKI
""",
    "bare lines": """
Stopped => #
Ramipril => Stopped
Started => #
Amlodipine 5 mg => Started
PMH: => #
Asthma => PMH
COPD => PMH
*** STOP *** => #
ibuprofen => STOP
Medicines you can keep using => #
senna => Medicines you can keep using
""",
    "underlined": """
Medicines stopped in hospital => #
============================= => #
Ramipril 5 mg => Medicines stopped in hospital
---------------------------------------- => #
Senna 7.5 mg
""",
    "indented": """
Foods to stay away from => #
  sushi => Foods to stay away from
Fine to have => #
  coffee => Fine to have
Exam normal today
""",
    "details at the margin": """
STOP: => #
• warfarin => STOP
Reason: bleeding => STOP > warfarin
• aspirin => STOP
""",
    "capitals that are entries": """
ALLERGIES => #
PENICILLIN => ALLERGIES
CODEINE => ALLERGIES

IMPRESSION: => #
NO ACUTE FRACTURE => IMPRESSION
""",
    "empty sections": """
Family History: => #

Medications: => #
aspirin 81 mg => Medications

Stop these medications: none
- senna 8.6 mg
""",
    "orders that head nothing": """
**Do not drive for 24 hours**

Take paracetamol for pain.

Plan: => #
Continue current medicines => Plan
Low salt diet => Plan
""",
    "pipes": """
## Labs => #

Test | Before | After => #
--- | --- | --- => #
Potassium | 5.8 | 4.1 => Labs > Test | Before | After
Reviewed today.
""",
    "columns": """
           1/10    2/19 => #
Platelets  388     301 => 1/10 | 2/19
Toe press.   34    78 => 1/10 | 2/19
""",
    "tabs": """
Family History => #
Problem\tRelation => #
Breast cancer\tMother => Family History > Problem | Relation
""",
    "no header": """
Surgical history => #
Appendectomy | 2009 => Surgical history
Hernia repair | 2015 => Surgical history
""",
}


def read(note):
    return [
        (note[span.start : span.end], "#" if span.is_heading else span.heading)
        for span in split_note(note)
    ]


@pytest.mark.parametrize("name", NOTES)
def test_layouts(name):
    lines = [line.partition(" => ") for line in NOTES[name].splitlines()]
    expected = [(text.strip(), heading or None) for text, _, heading in lines if text]
    assert read("\n".join(text for text, _, _ in lines)) == expected


@pytest.mark.parametrize("heading", ["STOP:", "Stop taking", "## Stop", "**STOP**", ">> STOP"])
@pytest.mark.parametrize("item", ["{} 10 mg", "- {} 10 mg", "  {} 10 mg", "1. {} 10 mg"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "after",
    [
        "Follow up in 2 weeks",
        "Continue metformin 500 mg",
        "Tylenol 500 mg is fine",
        "She went home.",
        "Diet: regular",
        "CONTINUE\nmetformin 500 mg",
        "New:\n- metformin 500 mg",
        "Wound care\nkeep dry",
    ],
)
def test_stop_covers_its_list_and_no_more(heading, item, gap, after):
    found = read(gap.join([heading, item.format("warfarin"), item.format("ramipril"), after]))
    stopped = [text for text, heading in found if "stop" in (heading or "").lower()]
    assert stopped == [item.format(drug).strip() for drug in ("warfarin", "ramipril")]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Family history: Mother had cancer. Father had an MI.", [None, "Family history"]),
        ("FHx: father had an MI. Quit tobacco in 2018. Feels well.", [None, None, None]),
        ("Allergies: Sulfa. Latex. Social history: Smokes.", [None, "Allergies", None]),
        ("Allergies: NKDA. Aspirin daily.", [None, None]),
        ("Discontinued: Lasix. Potassium. Start losartan.", [None, "Discontinued", None]),
        ("Return precautions:\nFever. Call if worse.", ["#", *2 * ["Return precautions"]]),
        ("Not able to eat\nLives alone", [None, None]),
        ("HPI:\nShe has a cough. It is dry.", ["#", None, None]),
        ("STOP:\n- Ibuprofen. Take one with food.", ["#", "STOP", "STOP"]),
        ("You had an ulcer. Stop these:\n- aspirin", [None, "#", "Stop these"]),
    ],
)
def test_sentences_within_a_line(note, expected):
    assert [heading for _, heading in read(note)] == expected


def test_prose_after_a_wrapped_list_is_not_in_it():
    note = (
        "STOP:\n"
        "- ibuprofen 600 mg, which you had been taking every six hours for\n"
        "  the pain in your back\n"
        "- lisinopril 20 mg, which you had been taking once a day at night.\n"
        "Tylenol helps with the pain, and it does no harm to the kidneys in\n"
        "the usual doses."
    )
    assert [heading for _, heading in read(note)] == ["#", "STOP", "STOP", None]
