"""Ties a key to the sentences that it was made for."""

from ehrqa.errors import InputError
from ehrqa.inputs.key import KeyCase
from ehrqa.runs.seal import Damaged
from ehrqa.runs.shards import read_shard
from ehrqa.storage import Location


def add_digests(key: dict[str, KeyCase], prepared: Location) -> None:
    """Entries that have none take those of the cases in this folder of shards."""
    files = [file for file in prepared.children() if file.suffix == ".parquet"]
    try:
        for case in (case for file in files for case in read_shard(file)):
            if entry := key.get(case.case_id):
                entry.sentences_digest = entry.sentences_digest or case.sentences_digest
    except Damaged as error:
        raise InputError(
            f"{error.file} is damaged, so a key from format 1 cannot be checked against its cases. "
            "If this key is newer, delete that file"
        ) from None
