"""The largest document that is read. docs/documents.md lists these."""

from ehrqa.inputs.documents.document import Unreadable
from ehrqa.reasons import Skip

MAX_BYTES = 32 << 20
MAX_CHARS = 2_000_000
MAX_NESTING = 128  # of elements, or of RTF groups
MAX_ELEMENTS = 500_000  # attributes count too
MAX_COLUMNS = 256
MAX_HTML_WORDS = 1_000_000  # of text and markup
MAX_CSS_CHARS = 1_000_000
MAX_CSS_STEPS = 2_000_000  # selectors tried on elements
MAX_RTF_TOKENS = 2_000_000
MAX_ZIP_MEMBERS = 2_000
MAX_UNPACKED_BYTES = 32 << 20  # of the parts that are read, so not of pictures
MAX_EMBEDDED = 500
MAX_EMBEDDING_DEPTH = 2
MAX_PAGES = 500
MAX_PDF_INFLATED_BYTES = 64 << 20
MAX_PDF_PAGE_MARKS = 100_000
MAX_PDF_MEMORY_BYTES = 512 << 20
MAX_PDF_CPU_SECONDS = 60


def check(amount: int, limit: int) -> None:
    if amount > limit:
        raise Unreadable(Skip.TOO_LARGE)


class Budget:
    """A limit on a running total."""

    def __init__(self, limit: int) -> None:
        self.left = limit

    def spend(self, amount: int = 1) -> None:
        check(amount, self.left)
        self.left -= amount


def reason_for(error: Exception) -> Skip:
    if isinstance(error, Unreadable):
        return error.reason
    return (
        Skip.TOO_LARGE
        if isinstance(error, MemoryError | RecursionError)
        else Skip.UNREADABLE_ATTACHMENT
    )
