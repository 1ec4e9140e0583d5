"""The select and answer stages. Building one loads its models."""

from functools import cache

from ehrqa.answer.caveats import add_caveats
from ehrqa.answer.checker import Checker
from ehrqa.answer.judging import Judge
from ehrqa.answer.writing import Writer, evidence_texts
from ehrqa.clinical.vocabulary import load_vocabulary
from ehrqa.engines.loading import load_engine, load_pair_model
from ehrqa.engines.protocol import Engine, Metered, Usage
from ehrqa.evidence.selection import select
from ehrqa.records import Alignment, Case, one_line
from ehrqa.stages.materials import Materials
from ehrqa.stages.stage import Stage, overlapped


def select_stage(materials: Materials) -> Stage:
    def step(cases: list[Case], _: Usage) -> None:
        for case in cases:
            select(case, materials.settings.select)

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

    def step(cases: list[Case], usage: Usage) -> None:
        metered = Metered(writer, usage)
        checker = (
            load_checker(materials, gpu=gpu, judge=metered) if settings.check.enabled else None
        )
        # Each is checked alone, as another's padding would change the last digits of its scores.
        together = 1 if checker else len(cases) or 1
        overlapped(Writer(settings, materials.templates, metered, checker).answer, cases, together)
        _finish(cases, materials)
        _align(cases, materials, gpu=gpu)

    return Stage(step)


_load_entailment_model = cache(load_pair_model)


def load_checker(materials: Materials, *, gpu: bool, judge: Engine | None = None) -> Checker:
    check = materials.settings.check
    model = _load_entailment_model(
        check.model, check.revision, gpu=gpu, batch_size=check.batch_size
    )
    vocabulary = load_vocabulary(materials.vocabulary)
    if judge and materials.settings.has_judge:
        return Checker(model, check, vocabulary, Judge(judge, materials.templates["judge"]))
    return Checker(model, check, vocabulary)


def _finish(cases: list[Case], materials: Materials) -> None:
    for case in cases:
        if case.wants_draft:
            add_caveats(case, materials.sensitive if materials.settings.answer.sensitive else None)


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
