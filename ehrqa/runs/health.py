"""Finds what is missing or damaged in a run folder, and clears the way to redo it."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ehrqa.runs.counts import Counts
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.history import stored_history
from ehrqa.runs.manifest import PHASES, Phase
from ehrqa.runs.prepared import read_prepared
from ehrqa.runs.seal import Damaged, Fault


@dataclass(frozen=True)
class Health:
    counts: dict[Phase, dict[str, Counts]]  # of the sound shards
    faults: dict[str, Fault]  # by path in the folder


def examine(folder: RunFolder, *, whole: bool) -> Health:
    """Without `whole`, shards are judged by their sizes and footers."""
    counts: dict[Phase, dict[str, Counts]] = {}
    damaged, complete = [], folder.complete_phases()
    for phase in PHASES:
        found = folder.inspect(phase, whole=whole)
        counts[phase] = {name: one for name, one in found.items() if isinstance(one, Counts)}
        damaged += [
            one
            for one in found.values()
            if isinstance(one, Damaged) and (one.fault is not Fault.MISSING or phase in complete)
        ]
    try:
        stored_history(folder, folder.manifest.earlier)
    except Damaged as error:
        damaged.append(error)
    try:
        read_prepared(folder)
    except Damaged as error:
        if error.fault is not Fault.MISSING:  # The manifest says the same.
            damaged.append(error)
    return Health(counts, {folder.name_of(error.file): error.fault for error in damaged})


def clear_damage(folder: RunFolder, say: Callable[[str], None]) -> bool:
    """Deletes what is damaged, as a phase does whatever is missing. True if anything was wrong."""
    faults = examine(folder, whole=True).faults
    for name in faults:
        with suppress(FileNotFoundError):
            (folder.root / name).delete()
    if faults:
        places = Counter(name.partition("/")[0] for name in faults)
        listed = ", ".join(f"{count:,} in {place}" for place, count in places.items())
        say(f"Redoing the files that are missing or damaged: {listed}.")
    return bool(faults)
