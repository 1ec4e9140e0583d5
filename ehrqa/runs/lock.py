"""One driver per run folder. A killed driver leaves nothing to remove by hand."""

import fcntl
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ehrqa.errors import InputError
from ehrqa.storage import Location, make_folder, new_file

BEAT_SECONDS = 5.0
_MISSED_BEATS = 4


def hold(root: Location, say: Callable[[str], None]) -> AbstractContextManager[None]:
    return _heartbeat(root, say) if root.scheme else _file_lock(root)


def is_live(root: Location) -> bool:
    if root.scheme:
        beat = (root / ".heartbeat").info()
        return bool(
            beat.is_file and time.time() - beat.mtime_ns / 1e9 < BEAT_SECONDS * _MISSED_BEATS
        )
    try:
        with Path(root.path, ".lock").open("rb") as file:
            return not _take(file, fcntl.LOCK_SH)
    except OSError:  # It was never locked, or we may not look.
        return False


def _take(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _refusal(root: Location) -> InputError:
    return InputError(f"another run is using {root}; wait for it, stop it, or change --out")


@contextmanager
def _file_lock(root: Location) -> Iterator[None]:
    """The system releases this lock when its process ends, however that happens."""
    make_folder(Path(root.path), root.access)
    with suppress(FileExistsError):
        new_file(Path(root.path, ".lock"), root.access).close()
    with Path(root.path, ".lock").open("r+b") as file:
        deadline = time.monotonic() + 1  # Long enough for `status` to look and let go.
        while not _take(file, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise _refusal(root)
            time.sleep(0.05)
        for leftover in Path(root.path).glob("**/.*.partial"):
            leftover.unlink()
        # Keeps patient text out of git, and out of what `ray job submit` uploads.
        if not (root / ".gitignore").is_file():
            (root / ".gitignore").write(b"*\n")
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # A forked child would otherwise keep it.


@contextmanager
def _heartbeat(root: Location, say: Callable[[str], None]) -> Iterator[None]:
    """Object stores have no locks. Watching for a change needs no agreement between clocks."""
    file = root / ".heartbeat"
    if file.is_file():
        say("Checking that the last run in this folder has stopped")
        last = file.read_text()
        for _ in range(_MISSED_BEATS):
            time.sleep(BEAT_SECONDS)
            if file.is_file() and file.read_text() != last:
                raise _refusal(root)
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(BEAT_SECONDS):
            with suppress(OSError):
                file.write(uuid.uuid4().hex.encode())

    file.write(uuid.uuid4().hex.encode())
    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
        with suppress(OSError):
            file.delete()
