"""RTF's paragraphs and tables to blocks. It marks where cells and rows end, but not tables."""

from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise

from ehrqa.inputs.documents.flow import Block, Flow, Kind
from ehrqa.inputs.documents.limits import MAX_COLUMNS, MAX_NESTING, check
from ehrqa.inputs.documents.tables import Cell, Row, table

TABLE_WORDS = {"trowd", "trhdr", "clvmrg", "cellx"}


@dataclass
class _Shape:
    """A row's definition, which may come before or after its cells."""

    header: bool = False
    edges: list[int] = field(default_factory=list)
    continued: set[int] = field(default_factory=set)


@dataclass
class _Level:
    blocks: list[Block] = field(default_factory=list)
    cells: list[list[Block]] = field(default_factory=list)
    rows: list[tuple[list[list[Block]], _Shape]] = field(default_factory=list)


class Body:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.has_marker = False
        self.boxes: list[Block] = []  # They follow their paragraph, so as not to split a sentence.
        self._levels = [_Level()]  # the document, then each open table
        self._shapes = {False: _Shape(), True: _Shape()}  # by whether the row is nested

    def end(self, word: str, depth: int, role: tuple[Kind, int]) -> None:
        self.flow.end(*role)
        self.flow.blocks += self.boxes
        self.has_marker, self.boxes = False, []
        if word.endswith(("cell", "row")):
            depth = max(depth, 2) if word.startswith("nest") else 1
        self._place(depth)
        if word.endswith("cell"):
            self._end_cell()
        elif word.endswith("row"):
            self._end_row()

    def _place(self, depth: int) -> None:
        """Moves the paragraphs that have ended into a table at this depth, or out of all at 0."""
        check(depth, MAX_NESTING)
        while len(self._levels) > depth + 1:
            self._close()
        while len(self._levels) <= depth:
            self._levels.append(_Level())
        self._levels[-1].blocks += self.flow.blocks
        self.flow.blocks = []

    def _end_cell(self) -> None:
        level = self._levels[-1]
        level.cells.append(level.blocks)
        level.blocks = []
        check(len(level.cells), MAX_COLUMNS)

    def _end_row(self) -> None:
        level = self._levels[-1]
        if cells := level.cells + ([level.blocks] if level.blocks else []):
            level.rows.append((cells, self._shapes[len(self._levels) > 2]))
        level.cells, level.blocks = [], []

    def define(self, word: str, number: int, *, nested: bool) -> None:
        shape = self._shapes[nested]
        if word == "trowd":
            self._shapes[nested] = _Shape()
        elif word == "trhdr":
            shape.header = bool(number)
        elif word == "clvmrg":
            shape.continued.add(len(shape.edges))
        elif len(shape.edges) < MAX_COLUMNS:
            shape.edges.append(number)

    def finish(self) -> list[Block]:
        self._place(0)
        return self._levels[0].blocks

    def _close(self) -> None:
        self._end_row()
        level = self._levels.pop()
        fullest, grid = max(level.rows, key=lambda row: len(row[0]), default=([], _Shape()))
        rows = []
        for cells, shape in level.rows:
            # A merged cell is only a wider one.
            spans = (
                _spans(shape.edges[: len(cells)], grid.edges) if len(cells) < len(fullest) else {}
            )
            made = [
                Cell(blocks, spans.get(n, 1), continues=n in shape.continued)
                for n, blocks in enumerate(cells)
            ]
            rows.append(Row(made, shape.header))
        self._levels[-1].blocks += table(rows, self.flow.budget)


def _spans(edges: list[int], grid: list[int]) -> dict[int, int]:
    slack = 20  # twips
    ends = [0, *(bisect(grid, edge + slack) for edge in edges)]
    return {n: right - left for n, (left, right) in enumerate(pairwise(ends))}
