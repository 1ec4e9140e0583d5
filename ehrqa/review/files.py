"""The files of one report: review.html, review-2.html and so on."""

import posixpath
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import SpooledTemporaryFile

from ehrqa.errors import InputError
from ehrqa.storage import Location

# Stands near the top of every page but the first, so that no other file is taken for one.
CONTINUED = '<meta name="ehrqa-page" content="continued">'
_SPOOL_IN_MEMORY = 128 << 20


def page_file(first: Location, number: int) -> Location:
    stem, suffix = posixpath.splitext(first.path)
    return first if number == 1 else replace(first, path=f"{stem}-{number}{suffix}")


def make_room(first: Location, pages: int) -> None:
    """Remove an earlier report's further pages, which would pass for this one's."""
    stale = []
    for number in count(2):
        file = page_file(first, number)
        if _is_continued(file):
            stale.append(file)
        elif number > pages:
            break
        elif file.is_file() or file.is_folder():
            raise InputError(f"{file} is in the way of page {number}; move it, or change -o")
    for file in reversed(stale):  # so that a kill leaves no hole before the rest
        file.delete()


def _is_continued(file: Location) -> bool:
    if not file.is_file():
        return False
    with file.open() as stream:
        return CONTINUED.encode() in stream.read(256)


def spool_for(first: Location) -> SpooledTemporaryFile[bytes]:
    """It holds patient text, so what overflows has no name, and lies where the page will."""
    folder = None if first.scheme else next(str(p) for p in Path(first.path).parents if p.is_dir())
    return SpooledTemporaryFile(_SPOOL_IN_MEMORY, dir=folder)
