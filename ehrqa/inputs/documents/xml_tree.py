"""XML to a tree of bounded size, without namespaces. No DTD is read."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ehrqa.inputs.documents.document import MAX_ELEMENTS, MAX_NESTING, Budget, Unreadable, check
from ehrqa.reasons import Skip


def parse(data: bytes, charset: str | None = None) -> Element:
    check(data.count(b"="), 2 * MAX_ELEMENTS)  # Expat holds all of a tag's attributes at once.
    builder, elements, depth = TreeBuilder(), Budget(MAX_ELEMENTS), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        check(depth, MAX_NESTING)
        elements.spend(1 + len(attributes))
        builder.start(_local(tag), {_local(name): value for name, value in attributes.items()})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_local(tag))

    def refuse(*_: object) -> None:
        raise Unreadable(Skip.UNREADABLE_ATTACHMENT)

    parser = expat.ParserCreate(charset)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = refuse
    parser.Parse(data, True)
    return builder.close()


def attribute(element: Element, path: str, name: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get(name, "").strip()


def _local(name: str) -> str:
    return name if name.startswith("xmlns:") else name.rpartition(":")[2]
