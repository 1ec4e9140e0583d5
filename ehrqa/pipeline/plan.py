"""Sizes a run without Ray or a model: its cases, tokens and GPU hours."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, takewhile
from operator import eq

from ehrqa.answer.prompts import first_attempt
from ehrqa.answer.writing import needs_writer
from ehrqa.charts.cases import CaseBuilder
from ehrqa.charts.join import Funnel, join_in_memory
from ehrqa.charts.messages import asks_of
from ehrqa.charts.survey import EarlierRuns, Survey, survey_input
from ehrqa.config import EngineKind, ModelSettings, Settings
from ehrqa.errors import InputError
from ehrqa.evidence.candidates import candidate_count, room_to_read
from ehrqa.evidence.voting import ExamplePool, vote_requests
from ehrqa.inputs.formats import NoteFiles
from ehrqa.inputs.sources import Question
from ehrqa.pipeline.progress import warn
from ehrqa.prompting import Prompt
from ehrqa.reasons import CURES
from ehrqa.records import Case
from ehrqa.runs.materials import fit_to_input, load_materials
from ehrqa.stages import Materials
from ehrqa.storage import Location

_RAW_CASES_MEASURED = 200  # splitting is slow, so the rest are extrapolated
_CHARS_PER_TOKEN = 4
_TOKENS_PER_WORD = 1.6  # with the citations
_CHECKING = 1.5  # Assumed: a third of drafts are written again, and a sentence of each is judged.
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
    measured = _count_work(cases, materials)
    scale = survey.cases / measured["cases"]
    total = Counter({name: round(count * scale) for name, count in measured.items()})
    basis = f" (estimated from the first {measured['cases']} cases)" if scale > 1 else ""
    rows = [("Cases", f"{survey.cases:,}"), ("Sentences", f"{total['sentences']:,}{basis}")]
    rows += [("Will fail", f"{total[why]:,} {why}. {CURES[why]}") for why in CURES if total[why]]
    rows += _notes(funnel, survey, measured["gaps"])
    if total["searched"]:
        rows += [("Search", f"about {total['searched']:,} sentences of long charts, on the CPUs")]
    rows += [("Classifier", _describe(settings.classifier))]
    if settings.casts_votes:
        rows += [
            (
                "  prompts",
                "at most {votes:,} for votes, and {routing:,} for routing".format_map(total),
            ),
            (
                "  tokens",
                "about {vote_tokens:,}, of which {new_tokens:,} are not cached".format_map(total),
            ),
        ]
    elif settings.writer_selects:
        rows += [("  prompts", "{routing:,} for routing, and none for votes".format_map(total))]
    else:
        rows += [("  tokens", "about {new_tokens:,} for the small models".format_map(total))]
    rows += [("Writer", _describe(settings.writer))]
    if settings.has_writer:
        rows += [
            ("  tokens", "at most about {write_tokens:,}, for {long:,} cases".format_map(total))
        ]
    # One model runs at a time, so the larger pool decides.
    gpus = max(m.gpus * (m.replicas or 1) for m in (settings.classifier, settings.writer))
    rows += [("GPUs", f"{gpus} needed" if gpus else "none needed")]
    if gpus:
        rows += [
            (
                "GPU hours",
                _hours_from_rates(total, rates) if rates else _projected_hours(total, settings),
            )
        ]
    return _table(rows)


def _table(rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"{name:<12}{text}" for name, text in rows)


def _skipped(counts: Counter[str]) -> list[tuple[str, str]]:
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


def _describe(model: ModelSettings) -> str:
    if model.kind is EngineKind.NONE:
        return "none: answers quote the note"
    if model.kind is EngineKind.OPENAI:
        return f"{model.model} at {model.base_url}"
    each = f"{model.gpus} GPU{'s on one node' * (model.gpus > 1)}" if model.gpus else "the CPU"
    return f"{model.model}; replicas: {model.replicas or 'as many as fit'}, each on {each}"


def _count_work(cases: Iterable[Case], materials: Materials) -> Counter[str]:
    """As if routing let every message through, and each needed the writer."""
    settings, examples = materials.settings, materials.example_pool()
    counts: Counter[str] = Counter()
    embedded: set[tuple[str | None, str]] = set()
    searched: Counter[str | None] = Counter()  # by patient
    for case in cases:
        counts.update(cases=1, sentences=len(case.sentences), gaps=bool(case.unread_notes))
        if case.failure or not case.sentences:
            counts[case.failure or "empty"] += 1
            continue
        lines = {(case.patient_id, sentence.headed_line) for sentence in case.sentences}
        if not settings.chart.as_published and case.sentences[0].start is not None:
            whole = int(case.sentences[-1].id)  # Ids count those that the case has not kept.
            if whole > len(case.sentences):
                searched[case.patient_id] = max(searched[case.patient_id], whole)
        if settings.casts_votes:
            counts += _votes(case, materials, examples)
        elif settings.writer_selects:
            counts["routing"] += settings.route.enabled
        elif settings.ranks_charts and case.sentences[0].start is not None:
            counts["new_tokens"] += _tokens(case.asked, *(line for _, line in lines - embedded))
            embedded |= lines
        else:
            counts["new_tokens"] += sum(_tokens(case.asked, s.line) for s in case.sentences)
        counts += _writing(case, materials)
    return counts + Counter(searched=searched.total())


def _votes(case: Case, materials: Materials, examples: ExamplePool) -> Counter[str]:
    settings, templates = materials.settings, materials.templates
    case.asks = asks_of(case) if settings.splits_messages and case.narrative else []
    share = candidate_count(case, settings.vote.candidates) / len(case.sentences)
    prompts = [request.prompt for request in vote_requests(case, settings, templates, examples)]
    # Shared examples come before anything of the case, and stay in the cache.
    shared = examples.text_for(case) if settings.examples.shared else ""
    first, *rest = _uncached(prompts)
    first = first[first.find(shared) + len(shared) :]
    routing = ["route"] if settings.route.enabled else []
    return Counter(
        votes=round(share * len(prompts)),
        routing=len(routing),
        vote_tokens=round(share * _tokens(*chain(*prompts)))
        + sum(_tokens(templates[name], case.message) for name in routing),
        new_tokens=_tokens(first)
        + round(share * _tokens(*rest))
        + len(routing) * _tokens(case.message),
    )


def _uncached(prompts: list[Prompt]) -> Iterator[str]:
    """Each prompt from the first part in which it differs from the one before."""
    for before, prompt in pairwise([(), *prompts]):
        same = takewhile(bool, map(eq, before, prompt))
        yield "".join(prompt[sum(same) :])


def _writing(case: Case, materials: Materials) -> Counter[str]:
    settings = materials.settings
    room = room_to_read(case) if settings.writer_selects else math.inf
    for sentence in case.sentences:
        sentence.selected, room = room > 0, room - len(sentence.line)
    if not needs_writer(case, settings):
        return Counter()
    prompt = first_attempt(case, settings.answer, materials.templates).prompt
    tokens = _tokens(*prompt) + settings.answer.word_limit * _TOKENS_PER_WORD
    return Counter(
        long=1, write_tokens=round(tokens * (_CHECKING if settings.check.enabled else 1))
    )


def _tokens(*texts: str) -> int:
    return sum(map(len, texts)) // _CHARS_PER_TOKEN


def _hours_from_rates(total: Counter[str], path: str) -> str:
    result = Location.of(path).read_json()
    try:
        vote, write = (result[phase]["ours"] for phase in ("voting", "writing"))
        votes = vote.get("votes") or vote["sentences"]  # Once, every sentence had one.
        seconds = total["votes"] * vote["seconds"] / votes * vote["gpus"]
        seconds += total["long"] * write["seconds"] / write["cases"] * write["gpus"]
        hardware = result["hardware"]
    except (AttributeError, KeyError, TypeError, ZeroDivisionError):
        raise InputError(
            f"{path} is not the engines.json of `python -m jobs.measure.benchmark engines`"
        ) from None
    if not vote["gpus"]:
        raise InputError(f"{path} was measured on a CPU; run the benchmark with --hardware gpu")
    return f"about {seconds / 3600:,.2f}: an estimate from rates measured on {hardware}"


def _projected_hours(total: Counter[str], settings: Settings) -> str:
    cure = "For an estimate from measured rates, pass --rates"
    flops = 0.0
    for model, tokens in ((settings.classifier, "new_tokens"), (settings.writer, "write_tokens")):
        size = re.search(r"(\d+(?:\.\d+)?)[bB]\b", model.model)
        if model.gpus and not size:
            return f"unknown. {cure}"
        flops += 2e9 * float(size[1]) * total[tokens] if model.gpus and size else 0
    return (
        f"about {flops / (_ASSUMED_TFLOPS * 1e12) / 3600:,.2f}: a rough estimate by arithmetic, at "
        f"an assumed {_ASSUMED_TFLOPS} TFLOP/s and one pass for each vote. {cure}"
    )
