"""A shard on disk: whole cases in one Parquet file, with their counts in its footer.

The file appears atomically, so it is its own done-marker. A field that an older shard lacks takes
its default.
"""

import json
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from ehrqa.records import Case
from ehrqa.runs.counts import Counts
from ehrqa.schemas import arrow_schema
from ehrqa.storage import Location

SCHEMA = arrow_schema(Case)
_RECORD_LISTS = [
    f.name for f in SCHEMA if pa.types.is_list(f.type) and pa.types.is_struct(f.type.value_type)
]
_CASES = TypeAdapter(list[Case])
_COUNTS = b"ehrqa.counts"


def write_shard(file: Location, cases: Sequence[Case], counts: Counts | None = None) -> Counts:
    """Commit the cases, and return `counts` with their own added."""
    counts = counts or Counts()
    counts.add_cases(cases)
    schema = SCHEMA.with_metadata({_COUNTS: json.dumps(counts.to_footer())})
    buffer = pa.BufferOutputStream()
    table = pa.Table.from_pylist(list(map(_row, cases)), schema)
    pq.write_table(table, buffer, compression="zstd", write_statistics=False)
    file.write(buffer.getvalue().to_pybytes())
    return counts


def _row(case: Case) -> dict[str, object]:
    """What model_dump gives, without copying each sentence."""
    row = vars(case)
    return row | {name: list(map(vars, row[name])) for name in _RECORD_LISTS if row[name]}


def read_shard(file: Location) -> list[Case]:
    with file.open_seekable() as source:
        return _CASES.validate_python(pq.ParquetFile(source).read(use_threads=False).to_pylist())


def read_counts(file: Location) -> Counts:
    with file.open_seekable() as source:
        return Counts.from_footer(json.loads(pq.read_metadata(source).metadata[_COUNTS]))
