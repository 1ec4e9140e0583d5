"""Whether a key, its cases and the predictions belong together."""

from collections.abc import Iterable, Mapping

from ehrqa.errors import InputError
from ehrqa.evaluation.scoring.predictions import Prediction
from ehrqa.inputs.key import KeyCase
from ehrqa.records import Case

Key = Mapping[str, KeyCase]


def some(ids: Iterable[str]) -> str:
    """A few ids, for a message."""
    ordered = sorted(ids, key=lambda one: (len(one), one))
    more = f" and {len(ordered) - 5} more" if len(ordered) > 5 else ""
    return ", ".join(ordered[:5]) + more


def sentence_ids(entry: KeyCase) -> set[str]:
    return {sentence.sentence_id for sentence in entry.answers}


def check_key(key: Key, rules: str) -> None:
    """The key must hold what these rules compare with."""
    lacking: list[str] = []
    if rules in ("2025", "2026-2"):
        needed = "relevance labels"
        lacking = [one for one, entry in key.items() if sentence_ids(entry) - entry.labels.keys()]
        if not any(entry.labels for entry in key.values()):
            lacking = list(key)
    elif rules == "2026-3":
        needed = "clinician_answer_without_citations"
        lacking = [one for one in key if key[one].clinician_answer_without_citations is None]
    elif rules == "2026-4":
        needed = "citations in clinician_answer_sentences"
        lacking = [one for one in key if not key[one].clinician_answer_sentences]
        if not any(s.citations for entry in key.values() for s in entry.clinician_answer_sentences):
            lacking = list(key)
    if lacking:
        raise InputError(
            f"the {rules} rules need {needed}, which the key lacks for case {some(lacking)}; "
            "use a key that has them, such as the dev set's"
        )


def check_cases(cases: Mapping[str, Case], key: Key, rules: str) -> None:
    cure = "use the key that belongs to these cases"
    if absent := key.keys() - cases.keys():
        raise InputError(f"the key does not match: the data has no case {some(absent)}; {cure}")
    for case_id, entry in key.items():
        case = cases[case_id]
        entry.check_fits(case)
        if case.failure and not case.sentences:  # It may have lost its text on the way in.
            continue
        if rules == "2026-1":
            if not case.question:
                raise InputError(
                    f"case {case_id} has no clinician question to compare with; "
                    "give --data an XML file that has them"
                )
            continue
        # Some releases list no sentences, which matters only where their labels are scored.
        comparable = rules in ("2025", "2026-2") or (entry.answers and case.sentences)
        if comparable and (odd := sentence_ids(entry) ^ {s.id for s in case.sentences}):
            raise InputError(
                f"the key does not match: in case {case_id}, sentence {some(odd)} is in only one "
                f"of the key and the note; {cure}"
            )


def check_predictions(predictions: Mapping[str, Prediction], key: Key, rules: str) -> None:
    problems = []
    if absent := key.keys() - predictions.keys():
        problems.append(f"it lacks case {some(absent)}")
    if extra := predictions.keys() - key.keys():
        problems.append(f"the key has no case {some(extra)}")
    if problems:
        raise InputError(f"a submission must have exactly the key's cases: {'; '.join(problems)}")
    if rules != "2025" and (invalid := with_unknown_ids(predictions, key)):
        raise InputError(
            f"case {some(invalid)} cites an id that the key lacks, which the {rules} rules "
            "refuse; cite only the key's ids"
        )


def with_unknown_ids(predictions: Mapping[str, Prediction], key: Key) -> list[str]:
    """Names the cases and not the ids, as anything may stand between two pipes."""
    found = []
    for case_id, prediction in predictions.items():
        cited = {one if isinstance(one, str) else one[1] for one in prediction.cited}
        answer_ids = {sentence.id for sentence in key[case_id].clinician_answer_sentences}
        if cited - sentence_ids(key[case_id]) or prediction.answer_ids - answer_ids:
            found.append(case_id)
    return found


def emptiness(predictions: Mapping[str, Prediction], rules: str) -> str | None:
    """Why the official scorer would refuse these predictions as empty, if it would."""
    if rules == "2025":
        empty = [case_id for case_id, one in predictions.items() if not one.cited]
        lack = "cites nothing (end a line with |1,2|)"
    elif rules in ("2026-1", "2026-3"):
        empty = [case_id for case_id, one in predictions.items() if not one.text]
        lack = "has no text"
    else:
        return None
    return f"case {some(empty)} {lack}, which the official scorer refuses" if empty else None
