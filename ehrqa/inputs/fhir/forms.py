"""Which of a note's forms to read."""

import re
from collections import Counter
from collections.abc import Sequence

from ehrqa.inputs.sources import Note


def best_form(forms: Sequence[Note]) -> Note:
    """The first, unless it has words that a later one strikes: plain text cannot show a strike."""
    first, *twins = forms
    striking = (t for t in twins if t.has_strikes and _words(first) - _words(t))
    return first if first.has_strikes else next(striking, first)


def _words(note: Note) -> Counter[str]:
    return Counter(re.findall(r"\w+", note.text))
