"""Every file in a run folder, hidden or not, by what it is."""

import os
import re
from dataclasses import dataclass, field

from ehrqa.runs import prepared
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import PHASES
from ehrqa.storage import Location

_IN_A_PHASE = re.compile(rf"({'|'.join(PHASES)})/\w+/(.*)", re.DOTALL)
_LOCKS = (".lock", ".heartbeat", ".gitignore")


@dataclass
class Contents:
    """Without the run's own records, which hold no patient text."""

    shards: list[Location] = field(default_factory=list)  # of every fingerprint
    staged: list[Location] = field(default_factory=list)  # and half written
    strays: list[Location] = field(default_factory=list)  # such as an export that was put here


def list_contents(folder: RunFolder) -> Contents:
    contents, records = Contents(), (folder.manifest_file, folder.history_file)
    for file in folder.root.children(recursive=True, hidden=True):
        name = folder.name_of(file)
        rest = found[2] if (found := _IN_A_PHASE.fullmatch(name)) else ""
        if file in records or name in _LOCKS or rest == prepared.NAME:
            continue
        if re.fullmatch(r"[\d-]+\.parquet", rest):
            contents.shards.append(file)
        elif rest.startswith("staging/"):
            contents.staged.append(file)
        elif _is_inside(file, folder.root):
            (contents.staged if name.endswith(".partial") else contents.strays).append(file)
    return contents


def _is_inside(file: Location, root: Location) -> bool:
    """What a link leads to is not ours to delete."""
    return bool(file.scheme) or os.path.realpath(file.path).startswith(f"{root.path}/")
