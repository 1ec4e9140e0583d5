"""Answers made of the note's own sentences."""

from collections.abc import Iterable, Sequence
from datetime import date

from ehrqa.clinical.vocabulary import drug_names
from ehrqa.records import AnswerSentence, Case, Sentence, count_words

_OLD_ORDER_DAYS = 365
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
            date=sentence.date
            if dated or sentence.record or is_old_order(sentence, case)
            else None,
            heading=sentence.heading,
        )
        for sentence in sentences
    ]


def is_old_order(sentence: Sentence, case: Case) -> bool:
    today = date.fromisoformat(case.asked_at[:10]) if case.asked_at else date.today()
    is_old = sentence.date and (today - date.fromisoformat(sentence.date)).days > _OLD_ORDER_DAYS
    return bool(is_old and drug_names(sentence.line))


def bring_along(case: Case, limit: int) -> None:
    """Whatever must be read with a cited sentence is quoted, the newest first, or that one goes."""
    by_id, own = {sentence.id: sentence for sentence in case.sentences}, case.answer

    def needed(answer: Sequence[AnswerSentence]) -> list[Sentence]:
        found = [by_id[id_] for part in answer for id_ in part.citations]
        linked = dict.fromkeys(id_ for sentence in found for id_ in sentence.read_with)
        return [by_id[id_] for id_ in linked if id_ in by_id]

    if not needed(own):
        return
    while True:
        cited = {id_ for part in own for id_ in part.citations}
        more = [sentence for sentence in needed(own) if sentence.id not in cited]
        if length(answer := [*quote(case, more), *own]) <= limit:
            break
        weakest = min(own, key=lambda part: max(by_id[id_].confidence for id_ in part.citations))
        own, case.shortened = [part for part in own if part is not weakest], True
    for sentence in more:
        sentence.selected, sentence.label = True, "supplementary"
    if case.method != "written":
        sources = [by_id[part.citations[0]] for part in answer]
        ordered = sorted(
            zip(sources, answer, strict=True), key=lambda pair: _newness(pair[0], sources)
        )
        answer = [part for _, part in reversed(ordered)]
    case.answer, case.method = answer, case.method if answer else None


def _newness(sentence: Sentence, others: Sequence[Sentence]) -> tuple[str, bool, int]:
    amends = any(sentence.id in s.read_with and int(s.id) < int(sentence.id) for s in others)
    return sentence.date or "9999", amends, -int(sentence.id)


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
