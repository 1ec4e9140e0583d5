"""A submission's rows as the official scorers read them, and whether they fit the key."""

import io
import json
import posixpath
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ehrqa.errors import InputError, first_fault
from ehrqa.inputs.archehr import KeyCase
from ehrqa.inputs.limits import MAX_NOTE_CHARS
from ehrqa.records import Case
from ehrqa.storage import Location

WORD_LIMITS = {"2025": 75, "2026-1": 15, "2026-3": 75}
MAX_UNPACKED_BYTES = 256 << 20
Citation = str | tuple[str, str]  # a sentence id or, in 2026-4, (answer id, sentence id)
Key = Mapping[str, KeyCase]


@dataclass(frozen=True)
class Prediction:
    text: str = ""  # cut at the word limit
    cited: frozenset[Citation] = frozenset()
    was_cut: bool = False
    answer_ids: frozenset[str] = frozenset()  # in 2026-4, with those that cite nothing


class _Fields(BaseModel):
    # With a length to check, pydantic also refuses half an emoji, which tokenizers cannot take.
    model_config = ConfigDict(
        coerce_numbers_to_str=True, hide_input_in_errors=True, str_max_length=MAX_NOTE_CHARS
    )


class _Row(_Fields):
    case_id: str

    def parse(self, rules: str) -> Prediction:
        raise NotImplementedError


class _CitedAnswer(_Row):
    answer: str

    def parse(self, rules: str) -> Prediction:
        sentences, cited = [], set[Citation]()
        for line in self.answer.split("\n"):
            if line.count("|") >= 2:
                line, ids, _ = line.rsplit("|", 2)
                # Not trimmed: officially, "|1, 2|" cites " 2", which is no sentence.
                cited.update(one for one in ids.split(",") if one.strip())
            if sentence := line.strip():
                sentences.append(sentence if sentence[-1] in ".!?" else f"{sentence}.")
        text = " ".join(sentences)
        words = [word for word in text.split(" ") if word.strip()]
        return _within_limit(text, words, rules, frozenset(cited))


class _Text(_Row):
    prediction: str

    def parse(self, rules: str) -> Prediction:
        return text_prediction(self.prediction, rules)


class _Evidence(_Row):
    prediction: list[str]

    def parse(self, rules: str) -> Prediction:
        return Prediction(cited=frozenset(self.prediction))


class _Link(_Fields):
    answer_id: str
    evidence_id: list[str]


class _Alignment(_Row):
    prediction: list[_Link]

    def parse(self, rules: str) -> Prediction:
        links = self.prediction
        return Prediction(
            cited=frozenset((link.answer_id, one) for link in links for one in link.evidence_id),
            answer_ids=frozenset(link.answer_id for link in links),
        )


_ROWS: dict[str, type[_Row]] = {
    "2025": _CitedAnswer,
    "2026-1": _Text,
    "2026-2": _Evidence,
    "2026-3": _Text,
    "2026-4": _Alignment,
}


def text_prediction(text: str, rules: str) -> Prediction:
    return _within_limit(text.strip(), text.split(), rules, frozenset())


def _within_limit(
    text: str, words: list[str], rules: str, cited: frozenset[Citation]
) -> Prediction:
    """Only a text that is cut loses its line breaks, which ROUGE-Lsum reads."""
    was_cut = len(words) > WORD_LIMITS[rules]
    return Prediction(" ".join(words[: WORD_LIMITS[rules]]) if was_cut else text, cited, was_cut)


def parse_rows(rows: object, rules: str, name: str = "the submission") -> dict[str, Prediction]:
    """Each row's prediction, by case id."""
    if not isinstance(rows, list):
        raise InputError(f"{name} must be a JSON list with one object for each case")
    predictions = {}
    for number, fields in enumerate(rows, 1):
        try:
            row = _ROWS[rules].model_validate(fields)
        except ValidationError as error:
            raise InputError(
                f"{name}, row {number}, does not fit the {rules} rules ({first_fault(error)}); "
                "correct it, or name the rules that it follows with --rules"
            ) from None
        if row.case_id in predictions:
            raise InputError(f"{name} lists case {row.case_id} twice; keep one")
        predictions[row.case_id] = row.parse(rules)
    return predictions


def read_rows(file: Location) -> Any:
    """The JSON of a submission, or of the submission.json in a zip."""
    if file.suffix != ".zip":
        return file.read_json()
    with file.open() as stream:
        packed = io.BytesIO(stream.read())
    try:
        with zipfile.ZipFile(packed) as archive:
            members = [
                member
                for member in archive.infolist()
                if posixpath.basename(member.filename.replace("\\", "/")) == "submission.json"
            ]
            if len(members) != 1:
                raise InputError(f"{file} must hold exactly one file named submission.json")
            if members[0].file_size > MAX_UNPACKED_BYTES:
                raise InputError(f"{file} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB; unzip it")
            return json.loads(archive.read(members[0]).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file}: submission.json is not UTF-8 text; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file}: submission.json, line {error.lineno}: not valid JSON ({error.msg})"
        ) from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise InputError(
            f"{file} is damaged, encrypted or not a zip; give submission.json itself"
        ) from None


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
