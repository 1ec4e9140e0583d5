"""A shard on disk: whole cases in one Parquet file, with their counts in its footer.

The file appears atomically, so it is its own done-marker.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from ehrqa.records import Case
from ehrqa.storage import Location

_TEXT, _TEXTS = pa.string(), pa.list_(pa.string())
_SENTENCE = pa.struct(
    {
        "id": _TEXT,
        "text": _TEXT,
        "paragraph": pa.int32(),
        "note_id": _TEXT,
        "section": _TEXT,
        "date": _TEXT,
        "start": pa.int32(),
        "end": pa.int32(),
        "votes": pa.list_(pa.int32()),
        "probabilities": pa.list_(pa.float64()),
        "label_share": pa.float64(),
        "score": pa.float64(),
        "label": _TEXT,
        "confidence": pa.float64(),
        "selected": pa.bool_(),
    }
)
ANSWER_SENTENCE = pa.struct(
    {"text": _TEXT, "citations": _TEXTS, "check": _TEXT, "problem": _TEXT, "date": _TEXT}
)
SCHEMA = pa.schema(
    {
        "case_id": _TEXT,
        "question": _TEXT,
        "narrative": _TEXT,
        "patient_id": _TEXT,
        "sentences": pa.list_(_SENTENCE),
        "failure": _TEXT,
        "rewritten_question": _TEXT,
        "method": _TEXT,
        "answer": pa.list_(ANSWER_SENTENCE),
        "appended_citations": _TEXTS,
        "dropped_citations": pa.int32(),
        "shortened": pa.bool_(),
        "alignment": pa.list_(pa.struct({"answer_id": _TEXT, "citations": _TEXTS})),
    }
)
_CASES = TypeAdapter(list[Case])
_COUNTS = b"ehrqa.counts"


def write_shard(
    file: Location, cases: Sequence[Case], counts: Mapping[str, int] | None = None
) -> Counter[str]:
    """Commit the cases with the phase's own counts, and return all that the footer holds."""
    footer = Counter(counts)
    footer.update(cases=len(cases), sentences=sum(len(case.sentences) for case in cases))
    for case in cases:
        if case.failure:
            footer.update(["failed", f"failed:{case.failure}"])
    table = pa.Table.from_pylist(
        list(map(_row, cases)), SCHEMA.with_metadata({_COUNTS: json.dumps(footer)})
    )
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, compression="zstd", write_statistics=False)
    file.write(buffer.getvalue().to_pybytes())
    return footer


def _row(case: Case) -> dict[str, object]:
    """What model_dump gives, without copying each sentence."""
    return vars(case) | {
        "sentences": list(map(vars, case.sentences)),
        "answer": list(map(vars, case.answer)),
        "alignment": None if case.alignment is None else [vars(a) for a in case.alignment],
    }


def read_shard(file: Location) -> list[Case]:
    with file.open_seekable() as source:
        return _CASES.validate_python(pq.ParquetFile(source).read(use_threads=False).to_pylist())


def read_counts(file: Location) -> Counter[str]:
    with file.open_seekable() as source:
        return Counter(json.loads(pq.read_metadata(source).metadata[_COUNTS]))
