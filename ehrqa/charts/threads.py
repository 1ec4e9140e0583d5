"""The messages that came before each one, from `inResponseTo` or a `thread_id`."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from ehrqa.charts.identity import newest, patient_key
from ehrqa.charts.messages import LONGEST_THREAD, THREAD_CHARS, without_history
from ehrqa.config import InputSettings
from ehrqa.inputs.limits import MAX_QUESTION_CHARS
from ehrqa.inputs.sources import Question, label_exclusion
from ehrqa.reasons import Skip
from ehrqa.records import one_line


class Threads:
    """Each message is noted, and a second pass reads only those that another one follows."""

    def __init__(self) -> None:
        self._before: dict[str, str] = {}
        self._members: defaultdict[tuple[object, str], list[tuple[float, str]]] = defaultdict(list)
        self._said: dict[str, tuple[object, str]] = {}  # whose each is, and its words

    def __bool__(self) -> bool:
        return bool(self._before or self._members)

    def note(self, message: Question) -> None:
        if message.replies_to:
            self._before[message.case_id] = message.replies_to
        elif message.thread_id:
            sent = message.asked_at.timestamp() if message.asked_at else 0
            self._members[_whose(message), message.thread_id].append((sent, message.case_id))

    def read(self, records: Iterable[object], settings: InputSettings) -> None:
        while self._members:
            members = sorted(self._members.popitem()[1], key=lambda member: member[0])
            self._before |= {later: earlier for (_, earlier), (_, later) in pairwise(members)}
        copies: dict[str, list[Question]] = {case_id: [] for case_id in self._before.values()}
        for record in records:
            if isinstance(record, Question) and record.case_id in copies:
                text = without_history((record.narrative or record.question)[:MAX_QUESTION_CHARS])[
                    0
                ]
                own = record.but(narrative=one_line(text)[:THREAD_CHARS], note=None, sentences=None)
                copies[record.case_id].append(own)
        for message in (newest(own)[0] for own in copies.values() if own):
            is_secret = label_exclusion(message.security_labels, settings)
            if message.left_out in (None, Skip.NOT_FROM_PATIENT) and not is_secret:
                self._said[message.case_id] = (
                    _whose(message),
                    message.narrative,
                )

    def given_to(self, message: Question) -> Question:
        """A thread ends at a message that is not the same patient's."""
        case_id, whose = message.case_id, _whose(message)
        while (case_id := self._before.get(case_id, "")) in self._said:
            owner, words = self._said[case_id]
            if owner != whose or len(message.thread) == LONGEST_THREAD:
                break
            message.thread = [words, *message.thread]
        return message


def _whose(message: Question) -> tuple[str | None, ...]:
    return (patient_key(message.patient_id),) if message.patient_id else (None, message.note_id)
