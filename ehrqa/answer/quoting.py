"""Answers made of the note's own sentences."""

from collections.abc import Iterable, Sequence

from ehrqa.records import AnswerSentence, Case, Sentence, count_words

TOO_LONG_TO_QUOTE = "The evidence is too long to quote: see the citation."


def best_first(evidence: Iterable[Sentence]) -> list[Sentence]:
    """Each question's best comes first, and of equals the newest."""
    ranked = sorted(
        evidence, key=lambda s: (s.label == "essential", s.confidence, s.date or ""), reverse=True
    )
    leaders = {place: sentence.id for sentence in reversed(ranked) for place in sentence.answers}
    return sorted(ranked, key=lambda sentence: sentence.id not in leaders.values())


def quote(case: Case, sentences: Iterable[Sentence]) -> list[AnswerSentence]:
    # Where notes span several days, a quotation carries its date, lest an old dose seem current.
    dated = len({sentence.date for sentence in case.sentences}) > 1
    return [
        AnswerSentence(
            text=sentence.line,
            citations=[sentence.id],
            check="verbatim",
            date=sentence.date if dated else None,
            heading=sentence.heading,
        )
        for sentence in sentences
    ]


def length(answer: Sequence[AnswerSentence]) -> int:
    return count_words(sentence.full_text for sentence in answer)


def fits(case: Case, limit: int) -> bool:
    return length(quote(case, case.evidence)) <= limit


def quote_best(case: Case, limit: int) -> None:
    """Answer with the best whole sentences that fit, in note order."""
    ranked = quote(case, best_first(case.evidence))
    chosen: dict[str, AnswerSentence] = {}
    room = limit
    for quotation in ranked:
        if (words := length([quotation])) <= room:
            chosen[quotation.citations[0]] = quotation
            room -= words
        elif words <= limit:
            break  # Filling the gap with something shorter and weaker only distracts.
    case.answer = [chosen[sentence.id] for sentence in case.sentences if sentence.id in chosen]
    case.shortened = len(chosen) < len(ranked)
    case.method = "verbatim"
    if not chosen:  # Half a sentence can say the opposite of the whole.
        case.answer = [AnswerSentence(text=TOO_LONG_TO_QUOTE, citations=ranked[0].citations)]
        case.method = "fallback"
