"""Who may read the local files and folders that ehrqa creates."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO


class Access(StrEnum):
    OWNER = "owner"
    GROUP = "group"
    UMASK = "umask"


_FILE_MODES = {Access.OWNER: 0o600, Access.GROUP: 0o660}
# With setgid, what a worker writes belongs to the folder's group and not to the worker's own.
_FOLDER_MODES = {Access.OWNER: 0o700, Access.GROUP: stat.S_ISGID | 0o770}
USUAL_ACCESS = ContextVar("access", default=Access.OWNER)


@contextmanager
def granting(access: Access) -> Iterator[None]:
    """For the locations that are named meanwhile. They keep it, also on a worker."""
    token = USUAL_ACCESS.set(access)
    try:
        yield
    finally:
        USUAL_ACCESS.reset(token)


def make_folder(path: Path, access: Access) -> None:
    """With its parents. One that exists keeps its mode."""
    if path.is_dir():
        return
    make_folder(path.parent, access)
    try:
        path.mkdir(_FOLDER_MODES.get(access, 0o777))
    except FileExistsError:
        if path.is_dir():  # Another worker was first.
            return
        raise
    if access in _FOLDER_MODES:
        _set_mode(path, _FOLDER_MODES[access] | path.stat().st_mode & stat.S_ISGID)


def new_file(path: Path, access: Access, replaces: Path | None = None) -> BinaryIO:
    """It is never open to more people than it ends up being."""
    old = replaces.stat() if replaces and replaces.is_file() else None
    mode = 0o600 if old else _FILE_MODES.get(access, 0o666)
    file = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb")
    if old:
        for owner in (-1, old.st_uid):  # Only root can give a file away.
            with suppress(OSError):
                os.chown(path, owner, old.st_gid)
        withheld = 0 if path.stat().st_gid == old.st_gid else stat.S_IRWXG
        _set_mode(path, stat.S_IMODE(old.st_mode) & ~withheld)
    elif access in _FILE_MODES:
        _set_mode(path, mode)
    return file


def _set_mode(path: Path, mode: int) -> None:
    """Gives back what the umask took. Some mounts have no modes."""
    with suppress(OSError):
        path.chmod(mode)
