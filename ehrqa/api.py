"""The Python interface. docs/outputs.md describes it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ehrqa.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa
    import ray

Where = str | os.PathLike[str]


class Run:
    """A run folder."""

    def __init__(self, path: Where) -> None:
        self.path = os.fspath(path)

    def summary(self) -> dict[str, Any]:
        """What `ehrqa status --json` prints."""
        from ehrqa.pipeline.folder import RunFolder
        from ehrqa.pipeline.summary import summarise

        return summarise(RunFolder(self.path))

    def to_arrow(self) -> "pa.Table":
        """Every answer in memory, with the columns of the Parquet export."""
        import pyarrow as pa

        from ehrqa.outputs.rows import answer_table
        from ehrqa.pipeline.folder import RunFolder
        from ehrqa.pipeline.shards import read_shard

        files = RunFolder(self.path).shard_files()
        return pa.concat_tables(answer_table(read_shard(file)) for file in files)

    def to_dataset(self) -> "ray.data.Dataset":
        """The same rows as a lazy Ray Dataset, for runs that do not fit in memory."""
        import ray

        from ehrqa.outputs.rows import answer_table
        from ehrqa.pipeline.cluster import connect
        from ehrqa.pipeline.folder import RunFolder
        from ehrqa.pipeline.shards import read_shard

        files = RunFolder(self.path).shard_files()

        def read(batch: "pa.Table") -> "pa.Table":
            return answer_table([c for i in batch["id"].to_pylist() for c in read_shard(files[i])])

        connect()
        shards = ray.data.range(len(files), override_num_blocks=len(files))
        return shards.map_batches(read, batch_size=None, batch_format="pyarrow")


def run(
    source: Where,
    out: Where,
    *,
    notes: Where | None = None,
    profile: Where = "laptop",
    settings: Mapping[str, Any] | None = None,
    sample: int | None = None,
    retry_failed: bool = False,
) -> Run:
    """Do what `ehrqa run` does. `settings` has dotted keys, as `--set` does."""
    from ehrqa.pipeline.folder import RunFolder
    from ehrqa.pipeline.job import run_job
    from ehrqa.profiles import load_settings

    if sample is not None and sample < 1:
        raise InputError("sample must be at least 1")
    run_job(
        os.fspath(source),
        RunFolder(out),
        load_settings(os.fspath(profile), settings),
        notes=os.fspath(notes) if notes else None,
        sample=sample,
        retry_failed=retry_failed,
    )
    return Run(out)
