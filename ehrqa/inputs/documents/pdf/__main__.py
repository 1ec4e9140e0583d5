"""Reads a PDF on stdin under limits, and prints its text or a reason as JSON."""

import json
import resource
import sys

from ehrqa.inputs.documents.document import MAX_PDF_CPU_SECONDS, MAX_PDF_MEMORY_BYTES, reason_for
from ehrqa.inputs.documents.pdf.text import read_pdf


def _limit(kind: int, amount: int) -> None:
    inherited = resource.getrlimit(kind)[1]
    amount = amount if inherited == resource.RLIM_INFINITY else min(amount, inherited)
    resource.setrlimit(kind, (amount, amount))


def _reply() -> dict[str, object]:
    try:
        document = read_pdf(sys.stdin.buffer.read())
    except Exception as error:
        return {"reason": reason_for(error)}
    return {"text": document.text, "partial": document.partial}


if __name__ == "__main__":
    _limit(resource.RLIMIT_CORE, 0)  # A core file would hold the document.
    _limit(resource.RLIMIT_CPU, MAX_PDF_CPU_SECONDS)
    _limit(resource.RLIMIT_AS, MAX_PDF_MEMORY_BYTES)
    print(json.dumps(_reply()))
