"""A raw note to sentences with exact offsets.

pysbd only advises on where to cut. It is slow on long text and rewrites or drops some characters,
so it sees a short, masked copy, and every span is made from the note's own words.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import pysbd

from ehrqa.charts.splitting.layout import Block, blocks
from ehrqa.inputs.limits import MAX_SENTENCE_CHARS

_WINDOW_CHARS = 2_000  # also the longest sentence, counting a run of white space as one

_WORD = re.compile(rf"\S{{1,{_WINDOW_CHARS}}}")
_STOP = re.compile(r"[.!?][\"'”’)\]]*$")
_LIST_MARK = re.compile(r"[#(]?(?:\d{1,2}|[A-Za-z])\.")
_ITEM_FOLLOWS = re.compile(r"(?<!Dr)\.$|[A-Z]{4}:$|(?i:plan|assessment):$")
# Abbreviations that never end a sentence, and those that do only before a capital.
_TITLE = re.compile(r"\(?(?:Drs?|Mrs?|Ms|Prof|St|vs|approx|e\.g|i\.e)\.")
_INITIAL = re.compile(r"\(?[A-Z]\.")
_SHORTHAND = re.compile(
    r"\(?(?:(?:[a-z]\.){2,}|q\.?\d[\d.-]*h(?:rs?)?\.|(?:h|hrs?|tabs?|caps?|mg|mcg|ml|pt|wks?)\.)",
    re.IGNORECASE,
)
# After "seen by Dr. Y." or "5 mg p.r.n.", only such a word shows that a sentence has ended.
_OPENER = re.compile(r"The|This|There|They|He|She|His|Her|It|We|An?|Patient|Pt")
_NAME_MARK = re.compile(r"\[\*\*.{0,80}?\*\*\]")
# pysbd uses rare symbols as its own markers, backtracks on brackets and pairs stray quotes.
_UNSAFE = re.compile(r"[^A-Za-z0-9 .,;:!?()%/-]")


class Span(NamedTuple):
    start: int
    end: int
    paragraph: int
    section: str | None


def split_note(text: str) -> list[Span]:
    """Every character that is not white space lies in exactly one span."""
    return [
        Span(start, end, block.paragraph, block.section)
        for block in blocks(text)
        for start, end in _sentences(text, block)
    ]


def _sentences(text: str, block: Block) -> Iterator[tuple[int, int]]:
    window: list[re.Match[str]] = []
    size = 0
    for word in _WORD.finditer(text, block.start, block.end):
        while window and (
            size + len(word[0]) > _WINDOW_CHARS
            or word.end() - window[0].start() > MAX_SENTENCE_CHARS
        ):
            *complete, last = _cut(window)
            yield from ((words[0].start(), words[-1].end()) for words in complete or [last])
            window = last if complete else []  # The last one may go on past the window.
            size = sum(len(kept[0]) + 1 for kept in window)
        window.append(word)
        size += len(word[0]) + 1
    yield from ((words[0].start(), words[-1].end()) for words in _cut(window))


def _cut(window: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    starts = [0, *_sentence_starts([word[0] for word in window])]
    return [window[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _sentence_starts(words: list[str]) -> list[int]:
    """The indexes of the words, after the first, that begin a sentence."""
    possible = [index for index in range(1, len(words)) if _may_start(words, index)]
    if not possible:
        return []
    masked = _NAME_MARK.sub(lambda mark: "X" * len(mark[0]), " ".join(words))
    masked = re.sub(r"([.!?])([\"'”’\]]+)(?= )", r"\2\1", masked)
    masked = _UNSAFE.sub("X", masked)
    advised, position = set(), 0
    for sentence in pysbd.Segmenter().processor(masked).process():
        if (found := masked.find(sentence.strip(), position)) >= 0:
            position = found + len(sentence.strip())
            advised |= {found, position + 1}
    offsets = [0, *accumulate(len(word) + 1 for word in words)]
    return [i for i in possible if offsets[i] in advised or _OPENER.fullmatch(words[i])]


def _may_start(words: list[str], index: int) -> bool:
    before, word = words[index - 1], words[index]
    # A lone "?" marks a doubt about what follows, as in "Imp: ? migraine".
    if before == "?" or not _STOP.search(before[-4:]) or _TITLE.fullmatch(before):
        return False
    if _LIST_MARK.fullmatch(before) and (index == 1 or _ITEM_FOLLOWS.search(words[index - 2])):
        return False
    if _INITIAL.fullmatch(before):
        return bool(_OPENER.fullmatch(word))
    return word[0].isupper() or not _SHORTHAND.fullmatch(before)
