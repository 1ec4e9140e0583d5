"""Sizes a run without Ray or a model."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from ehrqa.answer.writing import Writer, needs_writer
from ehrqa.charts.builder import CaseBuilder
from ehrqa.charts.funnel import Funnel
from ehrqa.charts.join import join_in_memory
from ehrqa.charts.survey import EarlierRuns, Survey, survey_input
from ehrqa.config import EngineKind, ModelSettings, Settings
from ehrqa.errors import InputError
from ehrqa.evidence.voting import vote_requests
from ehrqa.inputs.files import NoteFiles
from ehrqa.inputs.sources import Question
from ehrqa.pipeline.progress import warn
from ehrqa.reasons import CURES, Skip
from ehrqa.records import Case
from ehrqa.runs.materials import fit_to_input, load_materials
from ehrqa.stages.materials import Materials
from ehrqa.storage import Location

_CHARS_PER_TOKEN = 4
_TOKENS_PER_WORD = 1.6  # with the citations
_RAW_CASES_MEASURED = 200  # splitting is slow, so the rest are extrapolated
_ASSUMED_TFLOPS = 150


def describe_plan(
    source: str,
    notes: str | None,
    settings: Settings,
    sample: int | None,
    rates: str | None,
    earlier: EarlierRuns | None = None,
) -> str:
    materials = load_materials(settings, warn)
    survey = survey_input(source, notes, settings, sample, earlier)
    fit_to_input(materials, survey, warn)
    if not survey.cases:
        return _table([("Cases", "0: nothing is new"), *_skipped(survey.skipped)])
    cases, funnel = _cases(survey)
    measured = _measure(cases, materials)
    scale = survey.cases / measured["cases"]
    total = Counter({name: round(count * scale) for name, count in measured.items()})
    basis = f" (estimated from the first {measured['cases']} cases)" if scale > 1 else ""
    rows = [("Cases", f"{survey.cases:,}"), ("Sentences", f"{total['sentences']:,}{basis}")]
    rows += [("Will fail", f"{total[why]:,} {why}. {CURES[why]}") for why in CURES if total[why]]
    rows += _notes(funnel, survey, measured["gaps"])
    rows += [
        ("Classifier", _describe(settings.classifier)),
        (
            "  tokens",
            "about {vote_tokens:,}, of which {new_tokens:,} are not cached".format_map(total),
        ),
        ("Writer", _describe(settings.writer)),
    ]
    if settings.has_writer:
        rows += [
            ("  tokens", "at most about {write_tokens:,}, for {long:,} cases".format_map(total))
        ]
    # One model runs at a time, so the larger pool decides.
    gpus = max(m.gpus * (m.replicas or 1) for m in (settings.classifier, settings.writer))
    rows += [("GPUs", f"{gpus} needed" if gpus else "none needed")]
    if gpus:
        rows += [("GPU hours", _from_rates(total, rates) if rates else _projected(total, settings))]
    return _table(rows)


def _table(rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"{name:<12}{text}" for name, text in rows)


def _skipped(counts: Counter[Skip]) -> list[tuple[str, str]]:
    return [("Skipped", f"{count:,} {why}") for why, count in counts.most_common()]


def _cases(survey: Survey) -> tuple[Iterable[Case], Funnel]:
    if not survey.has_raw_text:
        return map(CaseBuilder(survey.settings).build, survey.records()), Funnel()
    first = islice(survey.records(), _RAW_CASES_MEASURED)
    questions = [record for record in first if isinstance(record, Question)]
    notes = NoteFiles(survey.note_files, survey.settings.input)
    return join_in_memory(questions, survey.people, notes, survey.settings)


def _notes(funnel: Funnel, survey: Survey, gaps: int) -> list[tuple[str, str]]:
    rows = _skipped(survey.skipped + funnel.skipped)
    if not survey.has_raw_text:
        return rows
    whose = (
        f"the first {funnel.cases} questions" if funnel.cases < survey.cases else "the questions"
    )
    return [
        ("Notes", f"{funnel.read:,} read for {whose}; {funnel.unasked:,} are other patients'"),
        *rows,
        ("Gaps", f"{gaps:,} of {whose} have unread notes"),
    ]


def _measure(cases: Iterable[Case], materials: Materials) -> Counter[str]:
    settings, examples = materials.settings, materials.example_pool()
    writer = Writer(settings, materials.templates)
    counts: Counter[str] = Counter()
    for case in cases:
        counts.update(cases=1, sentences=len(case.sentences), gaps=bool(case.unread_notes))
        if case.failure or not case.sentences:
            counts[case.failure or "empty"] += 1
            continue
        own = sum(len(sentence.text) for sentence in case.sentences)
        if settings.casts_votes:
            prompts = [
                r.prompt for r in vote_requests(case, settings, materials.templates, examples)
            ]
            whole = sum(len(part) for prompt in prompts for part in prompt)
            shared = len(examples.text_for(case)) if settings.examples.shared else 0
            new = own + sum(map(len, prompts[0][1:-1])) - shared
        else:
            whole = new = own + len(case.asked) * len(case.sentences)
        counts.update(vote_tokens=whole // _CHARS_PER_TOKEN, new_tokens=new // _CHARS_PER_TOKEN)
        for sentence in case.sentences:
            sentence.selected = True
        if needs_writer(case, settings):
            prompt = sum(map(len, writer.first_attempt(case).prompt)) // _CHARS_PER_TOKEN
            reply = round(settings.answer.word_limit * _TOKENS_PER_WORD)
            counts.update(long=1, write_tokens=prompt + reply)
    return counts


def _describe(model: ModelSettings) -> str:
    if model.kind is EngineKind.NONE:
        return "none: answers quote the note"
    if model.kind is EngineKind.OPENAI:
        return f"{model.model} at {model.base_url}"
    each = f"{model.gpus} GPU{'s on one node' * (model.gpus > 1)}" if model.gpus else "the CPU"
    return f"{model.model}; replicas: {model.replicas or 'as many as fit'}, each on {each}"


def _from_rates(total: Counter[str], path: str) -> str:
    result = Location.of(path).read_json()
    try:
        vote, write = (result[phase]["ours"] for phase in ("voting", "writing"))
        seconds = total["sentences"] * vote["seconds"] / vote["sentences"] * vote["gpus"]
        seconds += total["long"] * write["seconds"] / write["cases"] * write["gpus"]
        hardware = result["hardware"]
    except (KeyError, TypeError, ZeroDivisionError):
        raise InputError(
            f"{path} is not the engines.json of `python -m jobs.benchmark engines`"
        ) from None
    if not vote["gpus"]:
        raise InputError(f"{path} was measured on a CPU; run the benchmark with --hardware gpu")
    return f"about {seconds / 3600:,.2f}: an estimate from rates measured on {hardware}"


def _projected(total: Counter[str], settings: Settings) -> str:
    cure = "For an estimate from measured rates, pass --rates"
    flops = 0.0
    for model, tokens in ((settings.classifier, "new_tokens"), (settings.writer, "write_tokens")):
        size = re.search(r"(\d+(?:\.\d+)?)[bB]\b", model.model)
        if model.gpus and not size:
            return f"unknown. {cure}"
        flops += 2e9 * float(size[1]) * total[tokens] if model.gpus and size else 0
    return (
        f"about {flops / (_ASSUMED_TFLOPS * 1e12) / 3600:,.2f}: a rough estimate by arithmetic, at "
        f"an assumed {_ASSUMED_TFLOPS} TFLOP/s and one pass per sentence. {cure}"
    )
