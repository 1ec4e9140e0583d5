"""PDF, read in a process of its own.

A few bytes in a font, a form or a cross-reference can ask the library for any amount of memory or
time, and only the kernel bounds them all. The library's logs and warnings end there too.
"""

import json
import os
import subprocess
import sys

from ehrqa.inputs.documents.document import Document, Source, Unreadable
from ehrqa.reasons import Skip


def read(source: Source) -> Document:
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=source.data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
    except OSError as error:
        raise ChildProcessError(f"the PDF reader could not start: {error.strerror}") from None
    if child.returncode < 0:  # stopped at a limit
        raise Unreadable(Skip.TOO_LARGE)
    if child.returncode:
        raise ChildProcessError("the PDF reader could not start; is pdfminer.six installed?")
    reply = json.loads(child.stdout)
    if "reason" in reply:
        raise Unreadable(Skip(reply["reason"]))
    return Document(**reply)
