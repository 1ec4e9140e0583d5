"""The styles that decide whether text is seen, and how: those of a page's own sheets and tags."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents.limits import MAX_CSS_CHARS, MAX_CSS_STEPS, Budget

_PROPERTIES = {
    *("display", "visibility", "text-decoration", "font-family", "font-weight"),
    *("vertical-align", "white-space"),
}
_TEST = re.compile(r"""([.#]?)([\w-]+)|\[([\w-]+)(?:([~*]?=)["']?([^]"']*)["']?)?\]|\*""")
_STEP = re.compile(rf"\s*(?P<child>>?)\s*(?P<tests>(?:{_TEST.pattern})++)")
_PASSING = re.compile(r"::|:(?:hover|focus|active|visited|before|after)")


class _Declaration(NamedTuple):
    important: bool
    name: str
    value: str


class _Step(NamedTuple):
    child: bool  # of the step before, and not just a descendant
    tests: list[tuple[str, ...]]


class _Rule(NamedTuple):
    steps: list[_Step]
    specificity: tuple[int, ...]
    declarations: list[_Declaration]


class Styles:
    def __init__(self, root: Element) -> None:
        self.unsure = False  # A rule strikes text, and its selector is not understood.
        self._chars, self._steps = Budget(MAX_CSS_CHARS), Budget(MAX_CSS_STEPS)
        self._inline: dict[str, list[_Declaration]] = {"": []}
        self._rules: list[_Rule] = []
        for sheet in root.iter("style"):
            if sheet.text and _on_screen(sheet.get("media", "")):
                self._chars.spend(len(sheet.text))
                self._rules += self._read(re.sub(r"<!\[CDATA\[|\]\]>", "", sheet.text))
        self._rules.sort(key=lambda rule: rule.specificity)
        self._matched: dict[Element, list[_Declaration]] = {}
        if self._rules:
            self._match(root, {(number, 0) for number in range(len(self._rules))})

    def of(self, element: Element) -> dict[str, str]:
        if (inline := element.get("style", "")) not in self._inline:
            self._chars.spend(len(inline))
            self._inline[inline] = _declarations(inline)
        found = self._matched.get(element, []) + self._inline[inline]
        return {name: value for _, name, value in sorted(found, key=lambda d: d.important)}

    def _read(self, sheet: Any) -> Iterator[_Rule]:
        import tinycss2

        for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
            if rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer", "supports"):
                if rule.lower_at_keyword != "media" or _on_screen(tinycss2.serialize(rule.prelude)):
                    yield from self._read(rule.content or [])
            elif rule.type == "qualified-rule" and (declared := _declarations(rule.content)):
                for selector in tinycss2.serialize(rule.prelude).lower().split(","):
                    if steps := _selector(selector.strip()):
                        yield _Rule(steps, _specificity(steps), declared)
                    elif not _PASSING.search(selector):
                        self.unsure |= any("line-through" in d.value for d in declared)

    def _match(self, element: Element, waiting: set[tuple[int, int]]) -> None:
        """`waiting` holds the next step of each rule. Nothing is retried, so the work is linear."""
        self._steps.spend(len(waiting))
        below = set()
        for number, position in sorted(waiting):
            rule = self._rules[number]
            step = rule.steps[position]
            if not step.child:
                below.add((number, position))
            if all(self._passes(element, *test) for test in step.tests):
                if position + 1 < len(rule.steps):
                    below.add((number, position + 1))
                else:
                    self._matched.setdefault(element, []).extend(rule.declarations)
        for child in element:
            self._match(child, below)

    def _passes(self, element: Element, mark: str, word: str, key: str, op: str, want: str) -> bool:
        if mark:
            key, op, want = "class" if mark == "." else "id", "~=", word
        if not key:
            return word in ("", element.tag)
        value = element.get(key, "").lower()
        self._steps.spend(1 + len(value) // 100)
        found = {"": key in element.attrib, "=": value == want, "*=": want in value}
        return found[op] if op in found else want in value.split()


def _declarations(source: Any) -> list[_Declaration]:
    import tinycss2

    found = {}
    for item in tinycss2.parse_blocks_contents(source, skip_comments=True):
        name = item.lower_name.removesuffix("-line") if item.type == "declaration" else ""
        if name in _PROPERTIES:
            value = tinycss2.serialize(item.value).strip().lower()
            found[name, item.important] = _Declaration(item.important, name, value)
    return list(found.values())


def _selector(text: str) -> list[_Step]:
    steps, position = [], 0
    while step := _STEP.match(text, position):
        steps.append(_Step(bool(step["child"]), list(set(_TEST.findall(step["tests"])))))
        position = step.end()
    return steps if position == len(text) else []


def _specificity(steps: list[_Step]) -> tuple[int, ...]:
    kinds = [
        mark or ("." if key else "tag" if word else "")
        for step in steps
        for mark, word, key, *_ in step.tests
    ]
    return tuple(map(kinds.count, ("#", ".", "tag")))


def _on_screen(media: str) -> bool:
    return bool({"", "all", "screen"} & {query.strip() for query in media.lower().split(",")})
