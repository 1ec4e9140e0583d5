"""The largest input that is accepted. docs/inputs.md lists these."""

from ehrqa.reasons import Reason
from ehrqa.records import Case

MAX_NESTING = 64
MAX_ID_CHARS = 256
MAX_SENTENCE_CHARS = 20_000
MAX_QUESTION_CHARS = 50_000
MAX_CASE_SENTENCES = 5_000
MAX_NOTE_CHARS = 2_000_000
MAX_RECORD_BYTES = 64 << 20  # one XML case, table row or NDJSON line


def screen(case: Case, *, needs_sentences: bool = True) -> Case:
    """Set aside a case that no model should be given."""
    if (
        len(case.sentences) > MAX_CASE_SENTENCES
        or max(len(case.question), len(case.narrative)) > MAX_QUESTION_CHARS
        or any(len(sentence.text) > MAX_SENTENCE_CHARS for sentence in case.sentences)
    ):
        # What it keeps of the message is enough to route it by.
        texts = {
            name: getattr(case, name)[:MAX_QUESTION_CHARS] for name in ("question", "narrative")
        }
        return case.but(**texts, sentences=[], urgent_sentence=None, failure=Reason.TOO_LARGE)
    if not case.failure and not case.asked:
        case.failure = Reason.NO_QUESTION
    if not case.failure and needs_sentences and not any(s.text for s in case.sentences):
        case.failure = Reason.NO_SENTENCES
    return case
