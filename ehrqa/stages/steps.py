"""The select and answer stages. Building one loads its models."""

from functools import cache

from ehrqa.answer.caveats import add_caveats
from ehrqa.answer.checker import Checker
from ehrqa.answer.judging import Judge
from ehrqa.answer.prompts import evidence_texts, is_reply
from ehrqa.answer.writing import Writer
from ehrqa.clinical.vocabulary import load_vocabulary
from ehrqa.config import SelectSettings
from ehrqa.engines.loading import load_engine, load_pair_model
from ehrqa.engines.protocol import Engine, Metered, Usage
from ehrqa.evidence.selection import select
from ehrqa.records import Alignment, Case, one_line
from ehrqa.stages.materials import Materials
from ehrqa.stages.stage import Stage, overlapped

_ALL_RANKED = SelectSettings(rule="probability", cut=1e-6)


def select_stage(materials: Materials) -> Stage:
    settings = _ALL_RANKED if materials.settings.writer_selects else materials.settings.select

    def step(cases: list[Case], _: Usage) -> None:
        for case in cases:
            select(case, settings)

    return Stage(step)


def quote_stage(materials: Materials) -> Stage:
    """The answer stage for cases of which none needs the writer."""

    def step(cases: list[Case], _: Usage) -> None:
        Writer(materials.settings, materials.templates).answer(cases)
        _finish(cases, materials)
        _align(cases, materials, gpu=False)

    return Stage(step)


def write_stage(materials: Materials, engine: Engine | None = None) -> Stage:
    settings = materials.settings
    gpu = settings.writer.gpus > 0
    # The engine goes first, as vLLM sizes its cache from the GPU memory that is free.
    writer = engine or load_engine(settings.writer)
    if settings.check.enabled:
        load_checker(materials, gpu=gpu)  # A model that cannot load fails here, and not a case.
    judges = settings.check.enabled and is_fit_to_judge(materials, writer)

    def step(cases: list[Case], usage: Usage) -> None:
        metered, checker = Metered(writer, usage), None
        if settings.check.enabled:
            checker = load_checker(materials, gpu=gpu, judge=metered if judges else None)
        # One by one, so that the engine writes some while others are checked.
        together = 1 if checker else len(cases) or 1
        overlapped(Writer(settings, materials.templates, metered, checker).answer, cases, together)
        _finish(cases, materials)
        _align(cases, materials, gpu=gpu)

    return Stage(step)


_load_entailment_model = cache(load_pair_model)


def load_checker(materials: Materials, *, gpu: bool, judge: Engine | None = None) -> Checker:
    check = materials.settings.check
    model = _load_entailment_model(check.model, check.revision, gpu=gpu)
    vocabulary = load_vocabulary(materials.vocabulary)
    return Checker(model, check, vocabulary, _judge(materials, judge) if judge else None)


def is_fit_to_judge(materials: Materials, engine: Engine) -> bool:
    return materials.settings.has_judge and _judge(materials, engine).passes_exam()


def _judge(materials: Materials, engine: Engine) -> Judge:
    return Judge(engine, materials.templates["judge"], materials.settings.answer.max_tokens)


def _finish(cases: list[Case], materials: Materials) -> None:
    for case in cases:
        if case.wants_draft:
            add_caveats(case, materials.sensitive if materials.settings.answer.sensitive else None)
        if materials.site:
            materials.site.add_to(case, is_reply=is_reply(case, materials.settings.answer))


def _align(cases: list[Case], materials: Materials, *, gpu: bool) -> None:
    if not materials.given_answers:
        return
    checker = load_checker(materials, gpu=gpu)
    for case in cases:
        given = materials.given_answers.get(case.case_id, {})
        found = checker.align(list(map(one_line, given.values())), evidence_texts(case.sentences))
        case.alignment = [
            Alignment(answer_id=answer_id, citations=citations)
            for answer_id, citations in zip(given, found, strict=True)
        ]
