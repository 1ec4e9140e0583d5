"""Sentence labels from a review: the reviewer's own, or those that an approval implies."""

from collections import Counter
from collections.abc import Iterable

from ehrqa.inputs.key import KeyCase, KeySentence
from ehrqa.outputs.reviews import Review, Reviews, merge
from ehrqa.records import Case, Label, one_line

_GREETING_WORDS = 10  # An edit that adds more may draw on sentences that the draft did not cite.
_IMPLIED = "cases labelled only by an approval, which favours the run's own choice and the estimate"
_CONFLICT = "cases left out because the reviewers disagree"
_SILENT = "cases left out because a rejection or a rewrite does not say which sentences were needed"


def reviewed_key(
    cases: Iterable[Case], reviews: Reviews
) -> tuple[dict[str, KeyCase], Counter[str]]:
    """With counts of what to warn of."""
    key: dict[str, KeyCase] = {}
    problems: Counter[str] = Counter()
    for case in cases:
        decisions, _ = reviews.standing(case)
        review = merge(case, decisions)
        given = [
            d.labels for d in decisions if d.labels and d.sentences_digest == case.sentences_digest
        ]
        if any(other != given[0] for other in given) or (
            not given and review and review.state == "conflict"
        ):
            problems[_CONFLICT] += 1
        elif labels := given[0] if given else review and _implied(case, review):
            problems[_IMPLIED] += not given
            key[case.case_id] = KeyCase(
                case_id=case.case_id,
                answers=[KeySentence(sentence_id=i, relevance=own) for i, own in labels.items()],
                sentences_digest=case.sentences_digest,
            )
        elif review and review.state and case.wants_draft:
            problems[_SILENT] += 1
    return key, problems


def _implied(case: Case, review: Review) -> dict[str, Label]:
    """What the approved text still cites is essential."""
    rest, cited = one_line(review.edit or case.answer_text), set()
    for part in case.answer:
        for form in map(one_line, (part.full_text, part.text)):
            if form in rest:
                rest = rest.replace(form, " ", 1)
                cited.update(part.citations)
                break
    if review.state != "approved" or not cited or len(rest.split()) > _GREETING_WORDS:
        return {}
    return {s.id: "essential" if s.id in cited else "not-relevant" for s in case.sentences}
