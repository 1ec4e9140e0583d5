"""What a reviewer should know of a finished draft, or of its absence."""

from ehrqa.clinical.sensitive import SensitiveTerms
from ehrqa.records import Case, Caveat


def add_caveats(case: Case, sensitive: SensitiveTerms | None) -> None:
    cited = [sentence for sentence in case.sentences if sentence.id in case.cited]
    if case.asks and case.method != "written":  # A writer says for itself what it leaves open.
        quoted = {place for sentence in cited for place in sentence.answers}
        left_open = [ask for place, ask in enumerate(case.asks) if place not in quoted]
        case.unanswered = [] if cited and len(case.asks) == 1 else left_open
    if any(sentence.disputed_by for sentence in cited):
        case.warn(Caveat.NOTES_DISAGREE)
    # The cited text counts too, as a writer may say it in other words.
    texts = dict.fromkeys([*(s.text for s in case.answer), *(s.headed_line for s in cited)])
    if sensitive and any(
        sensitive.found_in(text, case.narrative or case.question) for text in texts
    ):
        case.warn(Caveat.SENSITIVE)
