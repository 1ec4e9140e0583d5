"""Which lines are headings, and which belong to an item, where no markup says so."""

import re

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.outline import Entry, Style, leads_list
from ehrqa.charts.splitting.topics import Topic, topic_of

_LONGEST = 12  # words, without a colon
_DONE = re.compile(r"(?:Home|All|Current) \w+ (?:continued|started|held|stopped)")
_HANGING = cues.any_of(r"(?:if|for|about|have|are|includes?)$")
_CAPITALS = re.compile(r"[A-Z][A-Z&/,()'’ -]{2,60}")


def mark_titles(entries: list[Entry]) -> None:
    padded = [None, *entries, None]
    for previous, entry, following in zip(padded, entries, padded[2:], strict=False):
        if not (entry.style or entry.is_rule or entry.block.row or len(entry.sentences) > 1):
            entry.style = _style(entry, previous, following)


def indent_details(entries: list[Entry]) -> None:
    """Put a line under the item that it is about, where the writer left it at the margin."""
    resumed: list[Entry | None] = []  # for each entry, the item that ends its run of lines
    item = None
    for entry in reversed(entries):
        resumed.append(item)
        cut = entry.block.after_blank or entry.style or entry.is_rule
        item = None if cut else entry if entry.mark else item
    item = None
    for entry, later in zip(entries, reversed(resumed), strict=True):
        if entry.is_listed or entry.style or entry.is_rule or entry.block.after_blank:
            item = entry if entry.mark and not entry.style else None
        elif item and not entry.deeper_than(item):
            between = later and later.mark == item.mark and not topic_of(entry.text)
            counted = later and (later.block.number or 0) > 1
            goes_on = counted or (between and re.match(r"[a-z]|This |It ", entry.text))
            if entry.is_detail or goes_on:
                entry.block = entry.block._replace(indent=item.block.indent + 2)
            else:
                item = None


def _style(entry: Entry, previous: Entry | None, following: Entry | None) -> Style | None:
    text = entry.text
    if text.endswith(":"):
        return Style.COLON
    asks = text.endswith("?") and topic_of(text) in (Topic.WARNING, Topic.STOP)
    if not following or (entry.finished and not asks) or entry.label:
        return None
    if len(text.split()) > _LONGEST:
        return None
    capitals, listed = bool(_CAPITALS.fullmatch(text)), leads_list(entry, following)
    style = Style.CAPITALS if capitals else Style.PLAIN
    if entry.mark:  # "2. FAMILY HISTORY", but not "2. Diet" before "3. Labs"
        named = cues.names_section(text) or (capitals and topic_of(text))
        return style if named and (listed or not following.mark) else None
    if _underlines(following, entry):
        return Style.DECORATED
    if _is_order(text) or (entry.is_clause and not asks) or _DONE.fullmatch(text):
        return None
    if asks or cues.names_section(text) or _announces(text, listed):
        return style
    grouped = following.text.endswith(":") and topic_of(following.text) is Topic.QUALIFIED
    if (
        grouped
        and text[:1].isupper()
        and entry.block.after_blank
        and not following.block.after_blank
    ):
        return style  # a test's name, over "POSITIVE:"
    # "PENICILLIN" under "ALLERGIES" is an entry, and "NO FRACTURE" a finding.
    apart = not previous or previous.is_rule or (entry.block.after_blank and not previous.style)
    spaced = following.block.after_blank and previous and previous.text.isupper()
    stated = re.match(r"NO |DO NOT |NKD?A", text)
    return style if capitals and apart and (listed or not (spaced or stated)) else None


def _underlines(rule: Entry, entry: Entry) -> bool:
    """A rule much longer than a list's last line divides, and does not underline."""
    fits = abs(len(rule.text) - len(entry.text)) <= 3 or entry.block.after_blank
    tight = rule.is_rule and not rule.block.after_blank
    return tight and not cues.DOSE.search(entry.text) and (fits or cues.names_section(entry.text))


def _is_order(text: str) -> bool:
    """As "Continue home medications" is, which is whole without a list."""
    if not cues.ORDER.match(text) or " " not in text or cues.APPOINTMENT.match(text):
        return False
    shouted = text.split()[0].isupper() and not re.search(r"(?i)\b(current|home|all)\b", text)
    open_ended = cues.POINTS_ON.search(text) or cues.OPEN_END.search(text)
    return not (shouted or open_ended or text.lower() == "return precautions")


def _announces(text: str, listed: bool) -> bool:
    """As "Medicines you can keep using" does. Over a list, "Not yet" is enough."""
    if not topic_of(text) or cues.DOSE.search(text) or cues.KIN.match(text):
        return False
    unfinished = cues.POINTS_ON.search(text) or _HANGING.search(text)
    return bool(listed or unfinished or cues.GROUP.match(text) or cues.VERDICT.fullmatch(text))
