"""A PDF's pages, with a bound on what its streams inflate to."""

import io
import zlib
from itertools import islice
from typing import Any

from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import LITERALS_FLATE_DECODE, PDFObjRef, PDFStream, resolve1

from ehrqa.inputs.documents.document import Unreadable
from ehrqa.inputs.documents.limits import MAX_PAGES, MAX_PDF_INFLATED_BYTES, Budget, check
from ehrqa.reasons import Skip


class File(PDFParser):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self.inflated = Budget(MAX_PDF_INFLATED_BYTES)
        self.damaged = False

    def pages(self) -> list[PDFPage]:
        try:
            document = _Document(self)  # It opens a file that only forbids printing or copying.
        except PDFEncryptionError:
            raise Unreadable(Skip.ENCRYPTED) from None
        pages = list(islice(PDFPage.create_pages(document), MAX_PAGES + 1))
        check(len(pages), MAX_PAGES)
        tree = resolve1(document.catalog.get("Pages")) or {}
        self.damaged |= not pages or resolve1(tree.get("Count", 0)) > len(pages)
        return pages

    def push(self, *entries: Any) -> None:
        super().push(
            *((at, _Stream(it, self) if type(it) is PDFStream else it) for at, it in entries)
        )


class _Document(PDFDocument):
    def getobj(self, objid: int) -> object:
        found = super().getobj(objid)
        if isinstance(found, PDFObjRef):  # pdfminer would follow a ring of these for ever.
            return self.getobj(found.objid)
        return found


class _Stream(PDFStream):
    def __init__(self, stream: PDFStream, file: File) -> None:
        super().__init__(stream.attrs, stream.rawdata or b"", stream.decipher)
        self._file = file

    def get_data(self) -> bytes:
        data = super().get_data()
        self._file.inflated.spend(len(data))  # at every use, as one form may be drawn many times
        return data

    def decode(self) -> None:
        """Tries the usual filter first, since pdfminer neither bounds it nor tells of damage."""
        data, filters = self.rawdata or b"", self.get_filters()
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for name, _ in filters:
            if name not in LITERALS_FLATE_DECODE or not data:
                break
            inflater = zlib.decompressobj()
            try:
                data = inflater.decompress(data, self._file.inflated.left + 1)
            except zlib.error:
                data = b""
            check(len(data), self._file.inflated.left)
            self._file.damaged |= not inflater.eof
        super().decode()
