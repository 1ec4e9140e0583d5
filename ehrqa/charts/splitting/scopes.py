"""An open heading, and what its words say belongs under it."""

from enum import Enum, auto

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.outline import Entry
from ehrqa.charts.splitting.topics import Topic, is_about, topic_of


class Role(Enum):
    HEADING = auto()  # or a lead-in
    LABEL = auto()  # Its line goes on after it.
    PARENT = auto()  # an item or a remark, with a list under it
    COLUMNS = auto()
    GROUP = auto()  # a row across a table


class Scope:
    def __init__(self, name: str, opener: Entry, role: Role) -> None:
        self.name, self.opener, self.role = name, opener, role
        self.topic = topic_of(name) if role not in (Role.PARENT, Role.COLUMNS) else None
        self.first: Entry | None = None  # The rest of the list must look like this.
        self.tight = False  # Its items touch, so a blank line ends it.
        self.nested = False  # One of its items had a list of its own.

    def take(self, entry: Entry) -> None:
        if not self.first or (entry.is_listed and not self.first.is_listed):
            self.first, self.tight = entry, False
        elif not (entry.block.after_blank or entry.is_detail):
            self.tight = True

    def fits(self, name: str) -> bool:
        """Whether a heading is by its sense a part of this, as "Mother" is of "Family history"."""
        if self.topic is Topic.FAMILY:
            return bool(cues.KIN.search(name)) and not cues.KIN.search(self.name)
        if self.topic:
            return bool(cues.CATEGORY.fullmatch(name)) and not cues.CATEGORY.search(self.name)
        groups = cues.DRUGS.search(self.name) and (not self.first or self.first.style)
        return bool(groups) and topic_of(name) in (Topic.STOP, Topic.GO)

    def takes_orders(self) -> bool:
        began_so = self.first and not self.topic and cues.ORDER.match(self.first.text)
        return bool(self.role is Role.PARENT or began_so or cues.TAKES_ORDERS.search(self.name))

    def ends_at(self, sentence: str) -> bool:
        """Whether a sentence that no bullet ties to the heading has turned to something else."""
        if cues.KIN.match(sentence) and cues.KIN.search(self.name):
            return True  # the next relative
        if self.topic and is_about(sentence, self.topic):
            return self.topic is not Topic.WARNING and bool(cues.NEXT_STEP.match(sentence))
        if cues.SIGN_OFF.match(sentence):
            return True
        if self.takes_orders():
            return False
        if cues.ORDER.match(sentence):
            return True
        if self.topic is Topic.WARNING and sentence.lower().startswith("you"):
            return bool(cues.APPOINTMENT.search(sentence) or sentence.startswith("You may"))
        if self.topic in (Topic.STOP, Topic.ALLERGY) and cues.PERMITS.search(sentence):
            return True
        strict = self.topic or cues.INVENTORY.search(self.name)
        return bool(strict and cues.ELSEWHERE.match(sentence))

    def is_narrative(self, entry: Entry) -> bool:
        """Whether an entry is running text, which has no need of a neutral heading."""
        if entry.is_listed or self.topic or self.role is Role.PARENT:
            return False
        text, drugs = entry.text, cues.DRUGS.search(self.name)
        longest = 30 if drugs or not entry.finished else 8  # words
        if cues.NARRATIVE.search(self.name) or len(text.split()) > longest:
            return True
        told = cues.SUBJECT.match(text) or cues.VERB.search(text) or entry.label
        return bool(entry.finished and told) or (len(entry.sentences) > 1 and not drugs)
