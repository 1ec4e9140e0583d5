"""The marks that shape a line: bullets, numbers, rules and decoration."""

import re

BULLETS = "•·●○◦▪■□‣➢►▸→✓✔☐☑☒\uf0a7\uf0b7"  # The last two are Word's, in its symbol fonts.

BULLET = re.compile(
    rf"[{BULLETS}]|(?!> \d)[*+–—>-]+\s|[*-](?=[A-Za-z])|#+(?=\s?[A-Za-z])|\[[ xX]?\]\s"
    r"|o(?=\t| +[A-Z])"
)
NUMBER = re.compile(r"[#(]?(\d{1,2}|[a-z]|[iv]{2,4})[.)](?=\s|[A-Z][a-z])")
LETTER = re.compile(r"\(?(?:[A-H]|[IV]{1,4})[.)](?=\s+(?!Coli|Diff|Pylori)[A-Z])")
RULE = re.compile(r"[-=_*~─━═+|:][-=_*~─━═+|: \t]+[-=_*~─━═+|:]")
PAGE = re.compile(r"[-\[( ]{0,4}Page:? \d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-\]) ]{0,4}", re.IGNORECASE)
FINISHED = re.compile(r"[.!?][\"')\]]?$")

_EMPHASIS = re.compile(r"\*\*(?!\])(?<!\[\*\*)|(?<!_)__(?=[^\W_])|(?<=[^\s_])__(?!_)")
_FRAMED = re.compile(
    r"(?:[*=~─━═<-]{2,40}|[*=\[]|__?) ?(?P<name>[^\W_][^*=\[\]]{0,150}?) ?"
    r"(?:[*=~─━═>-]{2,40}|[*=\]]|__?):?"
)


def split_mark(line: str) -> tuple[str, str]:
    """A list item's kind of mark, the same for all of its list, and its text."""
    if found := NUMBER.match(line):
        kind = "1" if found[1].isdigit() else "a"
    elif found := LETTER.match(line):
        kind = "A"
    elif found := BULLET.match(line):
        kind = "[" if line[0] in "[☐☑☒" else line[0]
    else:
        return "", line
    return kind, line[found.end() :].strip()


def framed(line: str) -> str | None:
    """The words of "**Labs**", "=== LABS ===" or "[Labs]"."""
    found = _FRAMED.fullmatch(line)
    return found["name"] if found and not line.startswith("* ") else None


def undecorated(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", framed(text) or text).split())
