"""Note tables as hospitals export them: over rows, with paths, and under other names."""

import re
import tomllib

import pytest

from ehrqa.errors import InputError
from ehrqa.inputs.key import KeyCase, label_cases
from tests.charts import build, gaps_of, text_of
from tests.support import ROOT

LINES = {"note_columns": {"line": "line"}}


@pytest.fixture
def chart(tmp_path):
    def chart(
        table,
        asked_at="",
        questions="case_id,patient_id,asked_at,question\n1,7,{},Why?\n",
        **settings,
    ):
        (tmp_path / "q.csv").write_text(questions.format(asked_at))
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in/notes.csv").write_text(table)
        return build(tmp_path / "q.csv", tmp_path / "in/notes.csv", **settings)[0][0]

    return chart


def documented(name):
    """The mapping that the docs give."""
    block = re.search(rf"```toml\n(# {name}.*?)```", (ROOT / "docs/mappings.md").read_text(), re.S)
    return tomllib.loads(block[1])["input"]


def test_epic_clarity(chart):
    table = (
        "NOTE_ID,PAT_ID,IP_NOTE_TYPE_C_NAME,DATE_OF_SERVIC_DTTM,LST_FILED_INST_DTTM,LINE,NOTE_TEXT\n"
        "5,7,Progress Notes,2024-01-02 09:00:00.000,2024-01-09 10:00:00.000,2,a dry cough.\n"
        "5,7,Progress Notes,2024-01-02 09:00:00.000,2024-01-09 10:00:00.000,1,Stopped for\n"
    )
    [sentence] = chart(table, **documented("Epic Clarity")).sentences
    assert (sentence.text, sentence.date) == ("Stopped for a dry cough.", "2024-01-02")
    assert chart(table, "2024-01-05", **documented("Epic Clarity")).failure == "no_notes"


def test_omop(chart):
    table = (
        "note_id,person_id,note_date,note_datetime,note_type_concept_id,note_class_concept_id,"
        "note_title,note_text,encoding_concept_id,language_concept_id,note_source_value\n"
        "1,7,2024-01-02,,32817,706531,Discharge,Went home.,32678,4180186,DS\n"
        "2,7,2024-01-03,,32817,111,Therapy,Private.,32678,4180186,PSY\n"
    )
    case = chart(table, **documented("OMOP"), exclude_types=["111"])
    assert ([(s.text, s.date) for s in case.sentences], case.warnings) == (
        [("Went home.", "2024-01-02")],
        [],
    )


@pytest.mark.parametrize(
    ("rows", "text", "gaps"),
    [
        ([(10, "Last."), *((n, "") for n in range(2, 10)), (1, "First.")], "First. Last.", []),
        ([(1, "STOP:"), (2, "- aspirin"), (2, "- aspirin")], "STOP: STOP: - aspirin", []),
        ([(1, "x" * 240 + "warfarin"), (2, "10 mg.")], "x" * 240 + "warfarin 10 mg.", []),
        ([(1, "x" * 240 + "warfarin 1"), (2, "0 mg.")], "x" * 240 + "warfarin 10 mg.", []),
        ([(1, "{\\rtf1 Take {\\str"), (2, "ike 10} 2 mg.}")], "Take 2 mg.", []),
        ([(1, "Seen."), (3, "take aspirin.")], "Seen.", [("n", "missing_rows")]),
        ([(2, "take aspirin.")], "", [("n", "missing_rows")]),
    ],
)
def test_rows_join_in_order(chart, rows, text, gaps):
    table = "note_id,patient_id,line,text\n" + "".join(f"n,7,{n},{t}\n" for n, t in rows)
    case = chart(table, **LINES)
    assert (text_of(case), gaps_of(case)) == (text, gaps)


def test_a_row_that_cannot_be_placed_is_refused(chart):
    with pytest.raises(InputError, match=r"line 3: with input\.note_columns\.line"):
        chart("note_id,patient_id,line,text\nn,7,1,Do\nn,,2,not.\n", **LINES)


def test_a_path_is_read_only_from_under_the_tables_folder(chart, tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    (tmp_path / "secret.txt").write_text("Secret.")
    (tmp_path / "in/link.txt").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "in/sub/a.rtf").write_text("{\\rtf1 Mine.}")
    (tmp_path / "in/both.txt").write_text("Whose?")
    paths = [
        "sub\\a.rtf",
        "../secret.txt",
        tmp_path / "secret.txt",
        "link.txt",
        "no.pdf",
        "both.txt",
    ]
    rows = "".join(f"{number},7,{path}\n" for number, path in enumerate(paths))
    case = chart(f"note_id,patient_id,path\n{rows}9,8,./both.txt\n")
    reasons = [*["outside_folder"] * 3, "file_not_found", "several_patients"]
    assert (text_of(case), [why for _, why in gaps_of(case)]) == ("Mine.", reasons)

    both = "note_id,patient_id,text,path\n1,7,Cell.,sub/a.rtf\n2,7,Other.,\n"
    assert text_of(chart(both)) == "Cell. Other."
    assert text_of(chart(both, note_columns={"path": "path"})) == "Mine. Other."


def test_a_gap_is_named_only_to_a_question_that_could_see_it(chart):
    table = (
        "note_id,patient_id,date,text\na,7,2024-01-01,Ok.\nb,7,,Undated.\nc,7,2024-09-01,{\\rtf1\n"
    )
    assert gaps_of(chart(table, "2024-02-01")) == [("b", "undated_note")]


@pytest.mark.parametrize(
    ("questions", "failure"),
    [
        ("case_id,question,patient_id\n1,Is it 2,5,\n2,Why,7\n", "unreadable_record"),
        ("case_id,question,patient_id,\n1,Is it 2,5,7\n", "unreadable_record"),
        ("case_id,question,patient_id\n1,Why,7,\n2,How,7,\n", None),
        ("case_id,patient_id,question\n1,7,Why,\n", None),
    ],
)
def test_cells_that_may_have_shifted(chart, questions, failure):
    assert (
        chart("note_id,patient_id,text\na,5,Five.\nb,7,Seven.\n", questions=questions).failure
        == failure
    )


@pytest.mark.parametrize(
    "table",
    [
        'note_id,patient_id,text\nn1,7,"Dizzy, he said.\nn2,8,He is 5 foot 10"\n',
        'text,patient_id,note_id\n"Dizzy.,7,n1\nHe is 5 foot 10",8,n2\n',
    ],
)
def test_stray_quotes_never_join_two_rows(chart, table):
    with pytest.raises(InputError, match="line 2: a quote"):
        chart(table)


def test_a_quoted_note_may_hold_lists_and_numbers(chart):
    assert not chart('note_id,patient_id,text\nn1,7,"Labs:\nNa,K,Cl normal\n140,4,101"\n').failure


def test_a_key_fits_only_the_sentences_that_it_labelled(chart):
    labelled = chart("note_id,patient_id,text\nn,7,One. Two.\n")
    answers = [{"sentence_id": 1, "relevance": "essential"}]
    key = {"1": KeyCase(case_id=1, answers=answers, sentences_digest=labelled.sentences_digest)}
    assert label_cases([labelled], key)[0].labels == {"1": "essential"}
    with pytest.raises(InputError, match="labelled with other sentences"):
        label_cases([chart("note_id,patient_id,text\nn,7,Zero. One.\n")], key)
