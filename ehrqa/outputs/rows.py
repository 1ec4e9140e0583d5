"""A case as a row of the jsonl, Parquet and CSV exports."""

from typing import Any

import pyarrow as pa

from ehrqa.pipeline.shards import ANSWER_SENTENCE
from ehrqa.records import Case, Sentence, one_line

_TEXT = pa.string()
_EVIDENCE = pa.struct(
    {
        "sentence_id": _TEXT,
        "text": _TEXT,
        "label": _TEXT,
        "score": pa.float64(),
        "votes": pa.list_(pa.int32()),
        "note_id": _TEXT,
        "date": _TEXT,
        "section": _TEXT,
        "start": pa.int32(),
        "end": pa.int32(),
    }
)
_COPIED = [name for name in _EVIDENCE.names if name not in ("sentence_id", "score")]
SCHEMA = pa.schema(
    {
        "case_id": _TEXT,
        "patient_id": _TEXT,
        "question": _TEXT,
        "rewritten_question": _TEXT,
        "status": _TEXT,
        "reason": _TEXT,
        "method": _TEXT,
        "shortened": pa.bool_(),
        "answer": _TEXT,
        "sentences": pa.list_(ANSWER_SENTENCE),
        "appended_citations": pa.list_(_TEXT),
        "evidence": pa.list_(_EVIDENCE),
    }
)
CSV_COLUMNS = [*SCHEMA.names[:-3], "cited_answer", "appended_citations", "evidence"]


def answer_row(case: Case) -> dict[str, Any]:
    return {
        "case_id": case.case_id,
        "patient_id": case.patient_id,
        "question": case.question or case.narrative,
        "rewritten_question": case.rewritten_question,
        "status": case.status,
        "reason": case.failure,
        "method": case.method,
        "shortened": case.shortened,
        "answer": case.answer_text,
        "sentences": [sentence.model_dump() for sentence in case.answer],
        "appended_citations": case.appended_citations,
        "evidence": [
            {"sentence_id": sentence.id, "score": sentence.confidence}
            | {name: getattr(sentence, name) for name in _COPIED}
            for sentence in case.evidence
        ],
    }


def answer_table(cases: list[Case]) -> pa.Table:
    return pa.Table.from_pylist([answer_row(case) for case in cases], SCHEMA)


def cited_lines(case: Case) -> list[str]:
    return [f"{s.dated_text} [{', '.join(s.citations)}]" for s in case.answer]


def csv_row(case: Case) -> list[str]:
    row = answer_row(case) | {
        "cited_answer": "\n".join(cited_lines(case)),
        "appended_citations": " ".join(f"[{i}]" for i in case.appended_citations),
        "evidence": "\n".join(map(_evidence_line, case.evidence)),
    }
    return [_as_text("" if row[name] is None else str(row[name])) for name in CSV_COLUMNS]


def _evidence_line(sentence: Sentence) -> str:
    span = None if sentence.start is None else f"{sentence.start}-{sentence.end}"
    source = ", ".join(filter(None, [sentence.note_id, sentence.date, span]))
    return f"[{sentence.id}] {one_line(sentence.text)}" + (f" ({source})" if source else "")


def _as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if risky else cell
