"""How far down a heading reaches. In doubt it ends, as a wrong heading is worse than none."""

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.grids import Row, cells
from ehrqa.charts.splitting.outline import Entry
from ehrqa.charts.splitting.scopes import Role, Scope
from ehrqa.charts.splitting.topics import Topic, topic_of

_CENTRED = 12  # the least indentation of a title that its text does not share
_OPPOSITES = {Topic.STOP, Topic.GO}


def holds(scope: Scope, entry: Entry, leads: bool) -> bool:
    """Whether the next entry is under the heading. `leads` if it has a list of its own."""
    first, apart = scope.first, entry.block.after_blank
    if scope.role is Role.COLUMNS:
        return entry.block.row in (Row.BODY, Row.GROUP) and not (apart and scope.tight)
    if scope.role is Role.GROUP:
        in_table = entry.block.row is Row.BODY or (entry.block.row is Row.HEADER and not first)
        return in_table and not (apart or _strays(scope, entry))
    if entry.block.row is Row.HEADER and {scope.topic, topic_of(entry.text)} == _OPPOSITES:
        return False
    if entry.style and not entry.mark:
        return _holds_heading(scope, entry)
    if _strays(scope, entry):
        return False
    if not first:
        return _begins(scope, entry, leads)
    if entry.is_listed and not first.is_listed:  # A sentence may stand before the list.
        certain = scope.opener.level or not apart or cues.POINTS_ON.search(first.text)
        return bool(certain) and first.finished and not scope.tight and scope.role is Role.HEADING
    if entry.mark != first.mark or first.deeper_than(entry):
        return False
    if entry.block.row and not entry.mark:
        return not apart or not (scope.tight or first.block.row is Row.HEADER)
    if entry.block.number is not None:
        return entry.block.number > 1 or not (apart and scope.tight)
    if entry.mark:
        spaced = (scope.nested or not scope.tight) and not scope.ends_at(entry.text)
        return not apart or bool(entry.style) or spaced
    return _continues_lines(scope, entry, first, leads)


def _holds_heading(scope: Scope, entry: Entry) -> bool:
    opener, first, apart = scope.opener, scope.first, entry.block.after_blank
    indented = entry.deeper_than(opener) and entry.block.indent < _CENTRED
    if (indented and not (first and entry.deeper_than(first))) or scope.fits(entry.name):
        return True
    if scope.role is not Role.HEADING or entry.style is opener.style:
        return False
    if cues.names_section(entry.name):  # "Medications:" straight under "STOP" is no new section.
        return bool(scope.topic is Topic.STOP and cues.DRUGS.fullmatch(entry.name)) and not first
    if first:
        return entry.style is first.style and not (apart or scope.topic)
    return bool(opener.level) or not (scope.topic and (apart or topic_of(entry.name)))


def _strays(scope: Scope, entry: Entry) -> bool:
    """Whether it has a label of its own, or says "continue" in a list of what to stop."""
    name = entry.name if entry.style else entry.label
    if entry.block.row is Row.BODY and not name:
        name = next(iter(cells(entry.text)), None)
    if name and not scope.fits(name) and (scope.topic or not entry.mark):
        changes = topic_of(name) not in (None, Topic.QUALIFIED) and not cues.DETAIL.search(name)
        beside = not entry.deeper_than(scope.opener)
        if (changes and (beside or scope.topic)) or (beside and cues.names_section(name)):
            return True
    opposed = scope.topic not in (None, Topic.GO) and cues.NEXT_STEP.match(entry.text)
    return bool(opposed) and not scope.takes_orders()


def _begins(scope: Scope, entry: Entry, leads: bool) -> bool:
    opener, indented = scope.opener, entry.deeper_than(scope.opener)
    if opener.deeper_than(entry) and opener.block.indent < _CENTRED:
        return False
    if opener.mark and entry.mark == opener.mark and not indented:
        return False
    if scope.role is Role.LABEL and not indented:
        listed = entry.is_listed and not (opener.mark or (scope.topic and opener.finished))
        return (listed or _names_relative(scope, entry)) and not entry.block.after_blank
    if entry.is_listed:
        return True
    if scope.topic:
        # The section may have been left empty.
        doubtful = cues.ORDER.match(entry.text) or (entry.block.after_blank and not opener.level)
        return not (doubtful and scope.ends_at(entry.text))
    return leads or indented or not cues.DOCUMENT.search(scope.name)


def _continues_lines(scope: Scope, entry: Entry, first: Entry, leads: bool) -> bool:
    """Lines without bullets stay in a list only while they are like its first."""
    text, apart = entry.text, entry.block.after_blank
    if scope.ends_at(text):
        return False
    if _names_relative(scope, entry):
        return True
    if first.style or first.block.row or scope.is_narrative(first):
        return False
    dosed = cues.DOSE.search(text)
    if leads and not (scope.nested or dosed):
        return False
    alike = (dosed and cues.DOSE.search(first.text)) or (text[:1] + first.text[:1]).islower()
    if apart and ((scope.tight and not scope.nested) or not (alike or first.block.after_blank)):
        return False
    if entry.is_detail or (first.deeper_than(scope.opener) and not apart):
        return True
    if first.finished:
        brief = alike or (scope.topic and len(entry.sentences) == 1 and len(text.split()) <= 8)
        return not apart or bool(brief and not (cues.VERB.search(text) or entry.label))
    if (alike or (text[:1].islower() and not apart)) and not cues.VERB.search(text):
        return True
    wordy = len(text.split()) > 3 and cues.DOSE.search(first.text)
    told = entry.finished or (cues.VERB.search(text) and not cues.VERB.search(first.text))
    # Capitals may be the next heading, unless they are as short as "COPD".
    shouted = text.replace(" ", "").isalpha() and text.isupper() and not first.text.isupper()
    return not (wordy or told or (shouted and len(text) > 5) or (entry.label and not first.label))


def _names_relative(scope: Scope, entry: Entry) -> bool:
    return scope.topic is Topic.FAMILY and scope.fits(entry.text[:30])
