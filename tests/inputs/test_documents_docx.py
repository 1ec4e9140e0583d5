import pytest

from ehrqa.inputs.documents import read_document
from tests.inputs.documents import docx, para, run, text

STYLES = (
    '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    '<w:style w:styleId="Ring"><w:basedOn w:val="Ring"/></w:style>'
    '<w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>'
)


def cell(content, properties=""):
    return (
        f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if '<' in content else para(content)}</w:tc>"
    )


def row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"


@pytest.mark.parametrize(
    "old",
    [
        run("10", "<w:strike/>"),
        run("10", '<w:dstrike w:val="true"/>'),
        run("10", "<w:vanish/>"),
        run("10", '<w:rStyle w:val="Older"/>'),
        "<w:del><w:r><w:delText>10</w:delText><w:tab/></w:r></w:del>",
        f"<w:moveFrom>{run('10')}</w:moveFrom>",
        "<w:r><w:instrText>PAGE</w:instrText></w:r>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Click here')}</w:sdt>",
    ],
)
def test_what_is_struck_or_hidden_is_left_out(old):
    assert text(docx(para(run("Take ") + old + run("2 mg")), STYLES)) == "Take 2 mg"


@pytest.mark.parametrize(
    "new",
    [
        run("2 mg", '<w:rStyle w:val="Old"/><w:strike w:val="0"/>'),
        run("2 mg", '<w:rStyle w:val="Ring"/>'),
        run("2 mg", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"),
        *(f"<w:{tag}>{run('2 mg')}</w:{tag}>" for tag in ("ins", "moveTo", "hyperlink")),
        f"<w:sdt><w:sdtContent>{run('2 mg')}</w:sdtContent></w:sdt>",
    ],
)
def test_what_stands_is_kept(new):
    struck_mark = "<w:rPr><w:strike/></w:rPr>"
    assert text(docx(para(run("Take ") + new, struck_mark), STYLES)) == "Take 2 mg"


def test_the_layout():
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr>'.format
    nested = f"<w:tbl>{row(cell('4.1'), cell('am'))}</w:tbl>"
    rows = (
        row(cell("Test"), cell("Flag"), cell("Value"), properties="<w:tblHeader/>")
        + row(cell("K", '<w:vMerge w:val="restart"/>'), cell(""), cell(nested))
        + row(cell("", "<w:vMerge/>"), cell("H"), cell("5.9"))
        + row(cell("Old"), cell("row"), properties="<w:del/>")
        + row(cell("Na", '<w:gridSpan w:val="2"/>'), cell("140"))
    )
    body = (
        para("Plan", '<w:pStyle w:val="Titre2"/>')
        + para("Take 10 mg", '<w:pStyle w:val="Older"/>')
        + para(run("Home", "<w:b/>"))
        + para("Rest", item(0, 3))
        + para("Sleep", item(1, 3))
        + para(run("10") + run("9", '<w:vertAlign w:val="superscript"/>'), item(0, 0))
        + f"<w:tbl>{rows}</w:tbl>"
    )
    assert text(docx(body, STYLES)).split("\n\n") == [
        *("## Plan", "### Home", "- Rest\n  - Sleep", "10^9"),
        "Test | Flag | Value\n--- | --- | ---\nK |  | 4.1, am\nK | H | 5.9\nNa |  | 140",
    ]


def test_boxes_footnotes_and_symbols():
    box = f"<w:txbxContent>{para('Boxed.')}</w:txbxContent>"
    either = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    cite = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    body = para(
        "<w:r><w:fldChar><w:ffData><w:checkBox/></w:ffData></w:fldChar></w:r>"
        + run("Take 50 ")
        + f"<w:r><mc:AlternateContent>{either}</mc:AlternateContent></w:r>"
        + '<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>'
        + cite
    )
    note = f'<w:footnote w:id="2">{para(run("Ask.") + cite)}</w:footnote>'
    assert text(docx(body, footnotes=note)) == "☐ Take 50 μg (Ask.)\n\nBoxed."


def test_an_included_file_is_flagged():
    assert read_document(docx(para("See below.") + "<w:altChunk/>")).partial
