"""HTML to a tree of bounded size, closing the tags that its writer left open."""

import re
from html.parser import HTMLParser
from itertools import islice
from xml.etree.ElementTree import Element, TreeBuilder

from ehrqa.inputs.documents.document import Unreadable
from ehrqa.inputs.documents.limits import MAX_ELEMENTS, MAX_HTML_WORDS, MAX_NESTING, Budget, check
from ehrqa.reasons import Skip

HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = {"ul", "ol", "menu", "dir"}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "nav", "p", "pre", "section", "summary", "table", *HEADINGS, *LISTS),
}
_BREAK = re.compile(r"""[\s/<"']+""")
_STRIKES = ("del", "s", "strike")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"}
_CELLS = {"td", "th", "caption"}
_GROUPS = {"thead", "tbody", "tfoot", "colgroup"}
# The open tags that a start tag closes.
_CLOSES = (
    {tag: {"p"} for tag in BLOCKS}
    | {tag: {"p", *HEADINGS} for tag in HEADINGS}
    | dict.fromkeys(_CELLS, _CELLS)
    | {tag: {"tr", *_CELLS, *_GROUPS} for tag in _GROUPS}
    | {"tr": {"tr", "colgroup", *_CELLS}, "li": {"li", "p"}, "option": {"option"}}
    | {"dd": {"dd", "dt", "p"}, "dt": {"dd", "dt", "p"}}
)


def parse(html: str) -> Element:
    # The parser holds all of a tag's attributes before it reports one.
    check(sum(1 for _ in islice(_BREAK.finditer(html), MAX_HTML_WORDS + 1)), MAX_HTML_WORDS)
    parser = _Parser()
    parser.feed(html + "\n")
    if parser.rawdata or parser.strikes or {"title", "template"} & set(parser.open):
        raise Unreadable(
            Skip.UNREADABLE_ATTACHMENT
        )  # Markup that is never closed would swallow the rest.
    parser.close_from(0)
    return parser.tree.close()


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tree = TreeBuilder()
        self.tree.start("document", {})
        self.open = ["document"]
        # Counted apart from the tree, since a strike may begin in one block and end in another.
        self.strikes = 0
        self._elements = Budget(MAX_ELEMENTS)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._elements.spend(1 + len(attrs))
        self.strikes += tag in _STRIKES
        if closed := self._within_reach(tag, _CLOSES.get(tag, set())):
            self.close_from(closed[-1])
        if tag in ("td", "th") and self.open[-1] in ("table", *_GROUPS):
            self.handle_starttag("tr", [])
        self.tree.start(tag, {name: value or "" for name, value in reversed(attrs)})
        self.open.append(tag)
        check(len(self.open), MAX_NESTING)
        if tag in _VOID:
            self.close_from(len(self.open) - 1)

    def handle_endtag(self, tag: str) -> None:
        self.strikes = max(0, self.strikes - (tag in _STRIKES))
        if closed := self._within_reach(tag, {tag}):
            self.close_from(closed[0])

    def handle_data(self, data: str) -> None:
        if self.strikes and self.open[-1] not in (*_STRIKES, "style"):
            self.tree.start("del", {}).text = data
            self.tree.end("del")
        else:
            self.tree.data(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def close_from(self, depth: int) -> None:
        while len(self.open) > depth:
            self.tree.end(self.open.pop())

    def _within_reach(self, tag: str, wanted: set[str]) -> list[int]:
        """Innermost first. A tag closes nothing outside its table, or an item outside its list."""
        walls = (
            {"table", *LISTS} if tag == "li" else {"table", "dl"} if "dd" in wanted else {"table"}
        )
        found = []
        for depth in range(len(self.open) - 1, 0, -1) if wanted else ():
            if self.open[depth] in wanted:
                found.append(depth)
            if self.open[depth] in walls:
                break
        return found
