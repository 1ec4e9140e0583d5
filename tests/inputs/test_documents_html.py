import pytest

from ehrqa.inputs.documents import read_document
from tests.inputs.documents import refusal, text


def html(markup):
    return text(markup.encode(), "text/html")


def test_the_layout():
    assert html(
        "<html><head><title>T</title></head><h1>Plan</h1><p>Take\n <b>5</b>&nbsp;mg<br/>"
        "WBC &lt; 4 x 10<sup>9</sup> on the 2<sup>nd</sup><p><b>At home:</b>"
        "<ul><li>Rest<ol><li>No lifting</ol><li><p>Fluids</p></ul><p><b>Do not drive.</b>"
        "<p><b>Potassium: 6.8</b><pre>a  b\nc</pre><script>x()</script>"
    ) == (
        "# Plan\n\nTake 5 mg\nWBC < 4 x 10^9 on the 2nd\n\n## At home:\n\n"
        "- Rest\n  - No lifting\n- Fluids\n\nDo not drive.\n\nPotassium: 6.8\n\na  b\nc"
    )


def test_columns_line_up():
    assert html(
        "<table><caption>Labs</caption><tr><th>Test<th>Flag<th>Value"
        "<tr><th rowspan=2>K<td><td><p>4.1<p>a|b<tr><td>H<td><table><tr><td>5.9<td>am</table>"
        "<tr><td colspan=2>Na<td>140<tr style='display:none'><td>x<tr><td colspan=9999>End</table>"
    ).split("\n") == [
        *("# Labs", "", "Test | Flag | Value", "--- | --- | ---", "K |  | 4.1; a¦b"),
        *("K | H | 5.9, am", "Na |  | 140", "End |  |"),
    ]


def test_a_table_that_only_frames_the_page():
    assert (
        html("<table><tr><td>Menu<td><h2>Plan</h2><p>Rest.</table>") == "Menu\n\n## Plan\n\nRest."
    )


@pytest.mark.parametrize(
    "markup",
    [
        "Take<del> 10 mg </del>2 mg",
        "Take <strike><b>10</b></strike> 2 mg",
        "<p><s>Take 10 mg<p>daily</s> Take 2 mg",
        "Take <i style='color:red; TEXT-DECORATION: underline Line-Through'>10</i> 2 mg",
        "Take <i style='text-decoration-line:line-through'>"
        "<b style='text-decoration:none'>1</i>2 mg",
        "Take <i hidden>10</i><i style='visibility: hidden'>10</i> 2 mg",
        "Take <i class='a Old'>10</i> 2 mg<style><!-- /* } */ p, i.old {display: none} --></style>",
        "<style>@media screen {u {text-decoration: line-through}}</style>Take <u>10</u> 2 mg",
        "<style>#a > b i {display:none}</style><p id=a><i>Take</i> <b><u><i>10</i></u> 2 mg",
        "<style>[data-x='old'] {display:none}</style>Take <i data-x=old>10</i> <i data-x>2 mg",
        "<style>.a.on {display:inline} .a {display:none}</style><i class='a on'>Take 2 mg",
        "<style>i {display:none !important}</style>Take <i style='display:inline'>1</i>2 mg",
        "<style>@media print {p {display:none}} p:hover {display:none}</style><p>Take 2 mg",
        "<style>i:first-child {text-decoration: line-through}</style><i>Stop</i><i>Take</i> 2 mg",
        "<p><del>Take 10 mg<p>daily</del> Take 2 mg",
        "<style/><s/>Take <![CDATA[2]]> mg",
        "<table><del><tr><td>Take 10 mg</tr></del><tr><td>Take 2 mg</table>",
        "<table><div hidden><tr><td>Take 10 mg</tr></div><tr><td>Take 2 mg</table>",
        "<table><tr><td><s>Take<td>10 mg</s></table>Take 2 mg",
        "<style>table.dc > tr {display:none}</style><table class=dc><tr><td>10</table>Take 2 mg",
        "<!DOCTYPE html><style>.Old {display:none}</style>Take <i class=old>10</i> 2 mg",
        "Take <strike title='A <a@b.org>'>10</strike> 2 mg",
        "<p><font style='text-decoration:line-through'>10 mg</p><p>Take 2 mg",
        "<script>for (i = 0; i<s.length; i++) {if (x>1) {}}</script>Take 2 mg",
        "Take <select><option>10<option selected>2</select> mg",
    ],
)
def test_what_is_struck_or_hidden_is_left_out(markup):
    assert html(markup) == "Take 2 mg"


def test_a_strike_that_cannot_be_placed_is_flagged():
    page = b"<style>p:unknown {text-decoration: line-through}</style><p>Take 10 mg"
    assert read_document(page, "text/html").partial


def test_boxes_and_symbols():
    assert html("<input type=checkbox>Pain 50 <font face=Symbol>m</font>g") == "☐ Pain 50 μg"


@pytest.mark.parametrize("rest", ["<!-- unless", "<del>not", "<style>p", "<a href='x"])
def test_markup_that_would_swallow_the_rest(rest):
    assert refusal(f"Take it {rest}".encode(), "text/html") == "unreadable_attachment"


def test_rows_without_a_table_stay_apart():
    assert html("<tr><td>Dose 1</td><td>10 mg</td></tr>") == "Dose 1\n\n10 mg"


def test_tags_left_open_end_with_their_block():
    assert html("<p><font face=Symbol>m</p><p>Take metformin") == "μ\n\nTake metformin"
    assert html("<p><font size=2>Line.</p>" * 200).count("Line.") == 200
