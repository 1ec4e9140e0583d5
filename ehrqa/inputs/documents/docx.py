"""DOCX, with its tracked changes accepted."""

import io
import posixpath
import zipfile
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents import xml_tree
from ehrqa.inputs.documents.document import Document, Source, Unreadable
from ehrqa.inputs.documents.docx_body import Body
from ehrqa.inputs.documents.docx_styles import Styles
from ehrqa.inputs.documents.flow import render
from ehrqa.inputs.documents.limits import MAX_UNPACKED_BYTES, MAX_ZIP_MEMBERS, Budget, check
from ehrqa.reasons import Skip


def read(source: Source) -> Document:
    package = _Package(source.data)
    main = package.related("").get("officeDocument", "word/document.xml")
    root = package.part(main)
    if root.tag != "document":
        raise Unreadable(Skip.UNSUPPORTED)
    parts = {"styles": "word/styles.xml"} | package.related(main)
    notes = {
        (f"{note.tag}Reference", note.get("id", "")): note
        for kind in ("footnotes", "endnotes")
        for note in package.part(parts.get(kind, ""))
    }
    styles = Styles(package.part(parts["styles"]))
    blocks = Body(styles, notes).blocks(root, styles.defaults)
    tags = {element.tag for element in root.iter()}
    text = render(blocks, has_pictures=bool(tags & {"blip", "imagedata"}))
    # Each of these stands for another file, which Word shows in its place.
    partial = bool(tags & {"altChunk", "subDoc", "OLEObject", "relIds"})
    return Document(text, partial, has_strikes=bool(tags & {"strike", "dstrike", "del"}))


class _Package:
    def __init__(self, data: bytes) -> None:
        check(data.count(b"PK\x01\x02"), MAX_ZIP_MEMBERS)  # before zipfile lists them all
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._unpacked = Budget(MAX_UNPACKED_BYTES)

    def part(self, name: str) -> Element:
        if name not in self._zip.namelist():
            return Element("missing")
        member = self._zip.getinfo(name)
        if member.flag_bits & 1:
            raise Unreadable(Skip.ENCRYPTED)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(Skip.UNREADABLE_ATTACHMENT)  # zipfile does not bound the others.
        self._unpacked.spend(member.file_size)
        with self._zip.open(member) as stream:  # The stated size may be a lie.
            return xml_tree.parse(stream.read(member.file_size))

    def related(self, name: str) -> dict[str, str]:
        """The parts that a part names, by their kind."""
        folder, file = posixpath.split(name)
        return {
            posixpath.basename(link.get("Type", "")): posixpath.normpath(
                posixpath.join(folder, link.get("Target", ""))
            ).lstrip("/")
            for link in self.part(posixpath.join(folder, "_rels", f"{file}.rels"))
        }
