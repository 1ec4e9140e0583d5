"""Runs of text and table cells to the layout that the sentence splitter reads."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby
from string import ascii_letters
from typing import NamedTuple

from ehrqa.inputs.documents.document import MAX_CHARS, MAX_COLUMNS, Budget, Unreadable, check
from ehrqa.reasons import Skip

# In the Symbol font "m" shows as mu, so "50 mg" is really "50 μg".
_SYMBOL = str.maketrans(
    ascii_letters + "£³±´¸¹»°¬\xad®¯«·¥Ö¢²ÒÓÔâãä",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥±×÷≠≈°←↑→↓↔•∞√′″®©™®©™",
)
_WINGDINGS = str.maketrans("oq¨xýþüûl§Øßàáâçèéê", "☐☐☐☒☒☑✓✗•••←→↑↓←→↑↓")
_PRIVATE = {0xF000 + code: code for code in range(0x20, 0x100)}  # where such fonts' codes are kept
_PLAIN = (
    dict.fromkeys([*range(9), *range(14, 32), 0x7F, 0xAD, 0x200B, 0xFEFF], "")
    | dict.fromkeys([0x0B, 0x0C, 0x0D, 0x85, 0x2028, 0x2029], "\n")
    | dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F], " ")
    | {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | {0x2011: "-"}
)
BULLETS = "•●○◦▪■‣·\uf0b7\uf0a7"
_RULE = "---"


def is_symbolic(font: str) -> bool:
    return font.lower() in ("symbol", "symbolmt", "wingdings", "wingdings-regular")


def as_shown(text: str, font: str) -> str:
    if not is_symbolic(font):
        return text
    return text.translate(_PRIVATE).translate(_SYMBOL if font[0] in "Ss" else _WINGDINGS)


def plain(text: str) -> str:
    """Without ligatures, odd spaces and control characters. NFKC would also make 10⁹ into 109."""
    return text.translate(_PLAIN)


def checkbox(ticked: bool) -> str:
    return "☒ " if ticked else "☐ "


def superscript(text: str) -> str:
    """10^9 is not 109, but 2nd needs no mark."""
    return text if text.strip() in ("", "st", "nd", "rd", "th", "®", "™") else "^" + text.lstrip()


_LONGEST_HEADING = 60
_DEEPEST_ITEM = 9
_LONGEST_JOINED_ITEM = 200  # A longer one may be a whole note, and keeps its line breaks.
_GAP = "\0"  # where words were struck out, or a superscript ended
_TYPED_BULLET = re.compile(rf"[{BULLETS}]\s+")


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    TABLE = auto()


class Block(NamedTuple):
    kind: Kind
    text: str
    level: int = 0  # From 1. A heading without one goes under the last that has one.
    bold: bool = False


class Look(NamedTuple):
    bold: bool = False
    raised: bool = False
    struck: bool = False
    verbatim: bool = False
    font: str = ""


class Flow:
    """The blocks of a document, or of one cell."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.blocks: list[Block] = []
        self.budget = budget or Budget(MAX_CHARS)
        self._runs: list[tuple[str, Look]] = []

    def add(self, text: str, look: Look) -> None:
        if look.struck:  # "Take" and "2 mg" must not close up, but a struck letter leaves no gap.
            self._runs.append((_GAP if re.search(r"\s", text) else "", Look()))
        else:
            self.budget.spend(len(text))
            self._runs.append((plain(as_shown(text, look.font)), look))

    def end(self, kind: Kind = Kind.PARAGRAPH, level: int = 0) -> bool:
        """Ends the paragraph, and says whether it held any text."""
        runs, self._runs = self._runs, []
        if not (text := _joined(runs)):
            return False
        if kind is Kind.PARAGRAPH and "\n" not in text and (bullet := _TYPED_BULLET.match(text)):
            kind, level, text = Kind.ITEM, 1, text[bullet.end() :]
        bold = all(look.bold for run, look in runs if run.strip(_GAP + " \t\n:"))
        self.blocks.append(Block(kind, text, level, bold))
        return True


def _joined(runs: list[tuple[str, Look]]) -> str:
    parts = []
    for raised, group in groupby(runs, lambda run: run[1].raised):
        part = "".join(text for text, _ in group)
        parts.append(superscript(part) + _GAP if raised else part)
    text = re.sub(r"(?<=\w)\0+(?=\w)", " ", "".join(parts)).replace(_GAP, "")
    if not any(look.verbatim for _, look in runs):
        text = re.sub(r"[ \t]{2,}", lambda gap: "\t" if "\t" in gap[0] else " ", text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n"))).strip()


def reads_as_heading(text: str) -> bool:
    """A sentence or a "Label: value" in bold is a finding that someone stressed."""
    return (
        len(text) <= _LONGEST_HEADING
        and not re.search(r"[.!]$|:\s*\S|\n", text)
        and any(map(str.isalpha, text))
    )


def render(blocks: Iterable[Block], *, has_pictures: bool = False) -> str:
    parts: list[str] = []
    section, previous = 0, None
    for kind, text, level, bold in blocks:
        if kind is Kind.HEADING or (kind is Kind.PARAGRAPH and bold and reads_as_heading(text)):
            section = level or section
            text = f"{'#' * min(level or section + 1, 6)} {' '.join(text.split())}"
        elif kind is Kind.ITEM:
            text = text if len(text) > _LONGEST_JOINED_ITEM else " ".join(text.split())
            text = f"{'  ' * (min(level, _DEEPEST_ITEM) - 1)}- {text}"
        if parts:
            parts.append("\n" if kind is previous is Kind.ITEM else "\n\n")
        parts.append(text)
        previous = kind
    if has_pictures and not parts:
        raise Unreadable(Skip.SCANNED)
    return "".join(parts)


class Cell(NamedTuple):
    blocks: list[Block]
    columns: int = 1
    rows: int = 1
    continues: bool = False  # Word's way to say that the cell above spans this row


class Row(NamedTuple):
    cells: list[Cell]
    header: bool = False


def table(rows: list[Row], budget: Budget) -> list[Block]:
    if _is_frame(rows):
        return [block for row in rows for cell in row.cells for block in cell.blocks]
    grid = _grid(rows, budget)
    width = max(max(texts, default=0) for texts in grid) + 1
    lines, at_top = [], True
    for row, texts in zip(rows, grid, strict=True):
        if not (filled := [cell for cell in row.cells if cell.blocks]):
            continue
        budget.spend(width)
        bold = all(block.bold for cell in filled for block in cell.blocks)
        if len(row.cells) == 1 < filled[0].columns >= width and (row.header or bold):
            texts = {0: f"**{texts[0]}**"} if reads_as_heading(texts.get(0, "")) else texts
        lines.append(" | ".join(texts.get(column, "") for column in range(width)).strip())
        # One cell across the table is a title, and names no columns.
        if len(filled) > 1 or filled[0].columns == 1 < len(row.cells):
            if row.header or (at_top and bold and row is not rows[-1]):
                lines.append(" | ".join([_RULE] * width))
            at_top = False
    return [Block(Kind.TABLE, "\n".join(lines))] if lines else []


def _is_frame(rows: list[Row]) -> bool:
    """Whether the table only lays out a page, so that a whole note would become one row."""
    if all(len(row.cells) <= 1 for row in rows):
        return True
    blocks = (block for row in rows for cell in row.cells for block in cell.blocks)
    return not any(row.header for row in rows) and any(
        block.kind is Kind.TABLE or (block.kind is Kind.HEADING and block.level) for block in blocks
    )


def _grid(rows: list[Row], budget: Budget) -> list[dict[int, str]]:
    """Each row's text by column. A cell that spans rows is repeated, as each is quoted alone."""
    grid: list[dict[int, str]] = []
    spans: dict[int, tuple[int, int]] = {}  # column: its width, and the row where it stops
    for number, row in enumerate(rows):
        above = grid[-1] if grid else {}
        spans = {column: span for column, span in spans.items() if span[1] > number}
        texts = {column: above[column] for column in spans}
        budget.spend(sum(len(text) + 1 for text in texts.values()))
        column = 0
        for cell in row.cells:
            while column in spans:
                column += spans[column][0]
            check(column + 1, MAX_COLUMNS)
            texts[column] = _one_line(cell.blocks)
            if cell.continues and not cell.blocks:
                texts[column] = above.get(column, "")
                budget.spend(len(texts[column]))
            spans[column] = (max(cell.columns, 1), number + cell.rows)
        grid.append(texts)
    return grid


def _one_line(blocks: list[Block]) -> str:
    parts: list[str] = []
    for block in blocks:
        if block.kind is Kind.TABLE:
            rows = (line for line in block.text.split("\n") if not line.startswith(_RULE + " |"))
            parts += (", ".join(filter(None, map(str.strip, row.split("|")))) for row in rows)
        else:
            parts.append(" ".join(block.text.split()).replace("|", "¦"))
    return re.sub(r"(?<=[.,:;!?])\n", " ", "\n".join(parts)).replace("\n", "; ")
