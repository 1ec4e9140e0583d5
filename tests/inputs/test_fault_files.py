"""Files that once lost or garbled something without a sign."""

import base64
import tomllib

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from ehrqa import InputError
from ehrqa.charts.splitting.sentences import split_note
from ehrqa.inputs.documents import read_document
from tests.charts.building import build, gaps_of, note, text_of, write_ndjson
from tests.support import FAULTS

FILES = FAULTS / "files"


@pytest.fixture
def chart(tmp_path):
    def case(notes, patient="p", **settings):
        (asked := tmp_path / "q.csv").write_text(f"case_id,patient_id,narrative\n1,{patient},Why?")
        return build(asked, FILES / notes, **settings)[0][0]

    return case


def document(name):
    return read_document((FILES / name).read_bytes(), ending=name[name.rindex(".") :]).text


@pytest.mark.parametrize("patient", ["new", "old"])
def test_merged_patients_have_one_chart(chart, patient):
    text = text_of(chart("merged-patient", patient))
    assert "Continue warfarin" in text and "Stop warfarin" in text


def test_a_refiled_note_leaves_the_wrong_chart(chart):
    assert chart("refiled/notes.ndjson", "p5").sentences == []
    assert "9.8%" in text_of(chart("refiled/notes.ndjson", "p55"))


def test_what_is_not_final_says_so(chart):
    assert [s.heading for s in chart("preliminary").sentences] == [
        "Preliminary report",
        "Unsigned note",
    ]


def test_a_status_and_a_date_column_are_read(chart):
    assert chart("status-column").sentences == []
    assert [s.date for s in chart("date-column").sentences] == ["2021-01-01", "2025-03-01"]


def test_an_id_that_differs_in_case_is_a_gap(chart):
    case = chart("id-case/notes.csv", "p9")
    assert (text_of(case), gaps_of(case)) == ("Start warfarin 5 mg daily.", [("n2", "similar_id")])


def test_days_are_the_sites(chart):
    columns = tomllib.loads((FILES / "local-day/clarity.toml").read_text())["input"]
    case = chart(
        "local-day/clarity.csv", "Z1", **columns, timezone="America/Chicago", utc_times=True
    )
    assert case.sentences[-1].date == "2025-03-10"


def test_workbooks_are_read_beside_other_tables():
    cases, _ = build(FILES / "workbook/messages", FILES / "workbook/notes")
    assert len(cases) == 2
    assert len({sentence.note_id for sentence in cases[0].sentences}) == 2


def test_a_workbook_as_people_keep_it(chart, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet()
    for row in (["Notes"], [], ["Note ID", "Patient ID", "Text"], [1, 7, "Old."], [2, 7.0, "New."]):
        sheet.append(row)
    sheet["C4"].font = openpyxl.styles.Font(strike=True)
    book.save(file := tmp_path / "notes.xlsx")
    assert text_of(chart(file, "7")) == "New."
    sheet["C5"] = CellRichText(TextBlock(InlineFont(strike=True), "Wrong. "), "New.")
    book.save(file)
    with pytest.raises(InputError, match="struck words"):
        chart(file)
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        chart(file)


def test_an_abbreviation_ends_no_sentence():
    text = document("abbreviations/abbr.txt")
    assert [text[s.start : s.end] for s in split_note(text)] == text.strip().split("\n\n")


def test_a_forms_chosen_entry_is_read():
    assert "You may not drive" in document("drop-down/form.docx")


def test_text_that_overlaps_stays_whole():
    assert "Levetiracetam | 750 |" in document("overlapping-pdf/padded.pdf")
    assert {"24", "hour", "1000"} <= set(document("overlapping-pdf/overlap.pdf").split())


def test_a_relatives_section_says_so():
    assert "Family history, of mother" in document("relatives-section/family-subject.xml")


@pytest.mark.parametrize(("name", "reason"), [("coded", "coded_results"), ("ref", "external_url")])
def test_a_ccda_without_text_is_a_gap(chart, name, reason):
    assert gaps_of(chart(f"ccda-without-text/{name}.csv", "p1")) == [("n2", reason)]


@pytest.mark.parametrize(
    "text",
    [
        base64.encodebytes(b"Stop the warfarin today. " * 20).decode(),
        "(cid:54)(cid:87)(cid:82)(cid:83) (cid:90)(cid:68)",
        "\ufffd\ufffd\x01\x02 \ufffd\ufffd",
        "SDWLHQW VKRXOG VWRSSHG ZDUIDULQ EHFDXVH EOHHGLQJ WKURXJK QLJKW UHWXUQ FOLQLF WRPRUURZ",
    ],
)
def test_what_is_not_language_is_a_gap(chart, tmp_path, text):
    case = chart(write_ndjson(tmp_path / "n.ndjson", [note("n", "p", text)]))
    assert gaps_of(case) == [("n", "not_language")]
