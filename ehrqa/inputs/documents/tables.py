"""Cells to rows of text whose columns line up."""

import re
from typing import NamedTuple

from ehrqa.inputs.documents.flow import Block, Kind, reads_as_heading
from ehrqa.inputs.documents.limits import MAX_COLUMNS, Budget, check

_RULE = "---"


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
