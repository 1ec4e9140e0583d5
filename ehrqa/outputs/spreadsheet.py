"""A row as cells of text."""

from typing import Any

from ehrqa.outputs.rows import Row
from ehrqa.records import AnswerSentence, Verdict, one_line

_RENAMED = {"sentences": "cited_answer"}
COLUMNS = [_RENAMED.get(name, name) for name in Row.model_fields]


def cells(row: dict[str, Any]) -> list[str]:
    row = row | {
        "sentences": cited_lines(row),
        "appended_citations": " ".join(f"[{i}]" for i in row["appended_citations"]),
        "evidence": list(map(evidence_line, row["evidence"])),
        "unread_notes": list(map(unread_line, row["unread_notes"])),
    }
    return [_as_text(row[name]) for name in Row.model_fields]


def cited_lines(row: dict[str, Any]) -> list[str]:
    return [_cited_line(AnswerSentence(**sentence)) for sentence in row["sentences"]]


def _cited_line(sentence: AnswerSentence) -> str:
    line = f"{sentence.full_text} [{', '.join(sentence.citations)}]"
    return f"{line} (unconfirmed)" if sentence.verdict is Verdict.UNCONFIRMED else line


def evidence_line(evidence: dict[str, Any]) -> str:
    span = None if evidence["start"] is None else "{start}-{end}".format_map(evidence)
    source = ", ".join(filter(None, [evidence["note_id"], evidence["date"], span]))
    text = ": ".join(filter(None, [evidence["heading"], one_line(evidence["text"])]))
    line = f"[{evidence['sentence_id']}] {text}"
    return f"{line} ({source})" if source else line


def unread_line(note: dict[str, Any]) -> str:
    return f"{note['note_id']} ({note['date'] or 'undated'}): {note['reason']}"


def _as_text(value: object) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    cell = (
        "\n".join(map(str, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value)
    )
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if risky else cell
