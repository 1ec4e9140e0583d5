"""The vote, select and answer stages. Building one loads its models."""

from functools import cache

from ehrqa.answer.checker import Checker
from ehrqa.answer.writing import Writer, evidence_texts
from ehrqa.engines.loading import load_engine, load_pair_model
from ehrqa.engines.protocol import Engine, Metered, Usage
from ehrqa.evidence.question import rewrite_questions
from ehrqa.evidence.reranking import rerank
from ehrqa.evidence.selection import select
from ehrqa.evidence.voting import vote
from ehrqa.records import Alignment, Case, one_line
from ehrqa.stages.materials import Materials
from ehrqa.stages.stage import Stage

_CPU_BATCH, _GPU_BATCH = 8, 256  # A CPU gains nothing from a large batch, and pays for its padding.


def vote_stage(materials: Materials, engine: Engine | None = None) -> Stage:
    """A case that comes with its scores keeps them."""
    settings, templates = materials.settings, materials.templates
    if not settings.casts_votes:
        return _rerank_stage(materials)
    classifier = engine or load_engine(settings.classifier)
    examples = materials.example_pool()

    def step(cases: list[Case], usage: Usage) -> None:
        metered = Metered(classifier, usage)
        cases = [case for case in cases if not case.is_scored]
        rewrite_questions(cases, metered, settings, templates["question"])
        vote([case for case in cases if not case.failure], metered, settings, templates, examples)

    return Stage(step)


def _rerank_stage(materials: Materials) -> Stage:
    classifier = materials.settings.classifier
    gpu = classifier.gpus > 0
    model = load_pair_model(
        classifier.model, classifier.revision, gpu=gpu, batch_size=_GPU_BATCH if gpu else _CPU_BATCH
    )

    def step(cases: list[Case], _: Usage) -> None:
        rewrite_questions(cases, None, materials.settings, "")
        for case in cases:
            if not case.is_scored:
                rerank(case, model)

    return Stage(step)


def select_stage(materials: Materials) -> Stage:
    def step(cases: list[Case], _: Usage) -> None:
        for case in cases:
            select(case, materials.settings.select)

    return Stage(step)


def quote_stage(materials: Materials) -> Stage:
    """The answer stage for cases of which none needs the writer."""

    def step(cases: list[Case], _: Usage) -> None:
        Writer(materials.settings, materials.templates).answer(cases)
        _align(cases, materials, gpu=False)

    return Stage(step)


def write_stage(materials: Materials, engine: Engine | None = None) -> Stage:
    settings = materials.settings
    gpu = settings.writer.gpus > 0
    # The engine goes first, as vLLM sizes its cache from the GPU memory that is free.
    writer = engine or load_engine(settings.writer)
    checker = load_checker(materials, gpu=gpu) if settings.check.enabled else None

    def step(cases: list[Case], usage: Usage) -> None:
        Writer(settings, materials.templates, Metered(writer, usage), checker).answer(cases)
        _align(cases, materials, gpu=gpu)

    return Stage(step)


_load_entailment_model = cache(load_pair_model)


def load_checker(materials: Materials, *, gpu: bool) -> Checker:
    check = materials.settings.check
    model = _load_entailment_model(
        check.model, check.revision, gpu=gpu, batch_size=check.batch_size
    )
    return Checker(model, check.threshold)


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
