"""The vote stage: route each message, then score its sentences. Building it loads its models."""

from functools import cache, partial
from threading import Lock

from ehrqa.charts.asks import asks_of
from ehrqa.config import Settings
from ehrqa.engines.loading import load_encoder, load_engine, load_pair_model
from ehrqa.engines.protocol import Encoder, Engine, Metered, PairModel, Usage
from ehrqa.evidence.candidates import choose_candidates, choose_reading
from ehrqa.evidence.probes import shipped_probes
from ehrqa.evidence.question import rewrite_questions
from ehrqa.evidence.ranking import measure
from ehrqa.evidence.reranking import rerank
from ehrqa.evidence.routing import language_router, route, with_second_opinion
from ehrqa.evidence.voting import splits_message, vote
from ehrqa.records import Case
from ehrqa.stages.materials import Materials
from ehrqa.stages.stage import Stage, Step, overlapped

_CPU_BATCH, _GPU_BATCH = 8, 256  # A CPU gains nothing from a large batch, and pays for its padding.
_CASES_NARROWED = 4  # before their votes go to the engine


def vote_stage(materials: Materials, engine: Engine | None = None) -> Stage:
    """A case that comes with its scores keeps them."""
    settings = materials.settings
    if settings.classifier_is_llm:
        sort, score = _with_language_model(materials, engine or load_engine(settings.classifier))
    else:
        sort, score = _with_small_models(settings)
    return Stage(score, after=Stage(sort, takes_failed=True) if settings.route.enabled else None)


def _with_language_model(materials: Materials, engine: Engine) -> tuple[Step, Step]:
    settings, templates, examples = (
        materials.settings,
        materials.templates,
        materials.example_pool(),
    )
    encoder, one_at_a_time = _encoder(settings) if settings.votes_with_encoder else None, Lock()

    def sort(cases: list[Case], usage: Usage) -> None:
        router = language_router(Metered(engine, usage), templates)
        if encoder:
            router = with_second_opinion(router, shipped_probes().router(encoder))
        route(cases, router, settings.route)

    def score(cases: list[Case], usage: Usage) -> None:
        metered, cases = Metered(engine, usage), _unscored(cases)
        for case in cases:
            if splits_message(case, settings):
                case.asks = asks_of(case)
        rewrite_questions(cases, metered, settings, templates["question"])

        def narrow_and_vote(group: list[Case]) -> None:
            with one_at_a_time:  # Otherwise every group would be ready at once, and late.
                for case in group:
                    if encoder and settings.writer_selects:
                        choose_reading(case, encoder)
                    elif encoder:
                        choose_candidates(case, encoder, settings.vote.candidates)
            if settings.casts_votes:
                vote(group, metered, settings, templates, examples)

        cases = [case for case in cases if case.sentences and not case.failure]
        overlapped(narrow_and_vote, cases, _CASES_NARROWED if encoder else len(cases) or 1)

    return sort, score


def _with_small_models(settings: Settings) -> tuple[Step, Step]:
    model, gpu = settings.classifier, settings.classifier.offers_gpu
    size = _GPU_BATCH if gpu else _CPU_BATCH
    load = cache(partial(load_pair_model, model.model, model.revision, gpu=gpu, batch_size=size))
    loading = Lock()

    def reranker() -> PairModel:
        with loading:  # Several shards may be the first to need it.
            return load()

    if settings.votes_with_encoder:
        _encoder(settings)
    if not settings.ranks_charts:  # Otherwise only a case that comes already split needs it.
        reranker()

    def sort(cases: list[Case], _: Usage) -> None:
        route(cases, shipped_probes().router(_encoder(settings)), settings.route)

    def score(cases: list[Case], _: Usage) -> None:
        cases = _unscored(cases)
        rewrite_questions(cases, None, settings, "")
        for case in cases:
            if settings.ranks_charts and any(s.start is not None for s in case.sentences):
                case.asks = asks_of(case)
                measure(case, _encoder(settings), shipped_probes().question)
            else:
                rerank(case, reranker())

    return sort, score


def _encoder(settings: Settings) -> Encoder:
    own = settings.encoder
    return load_encoder(own.model, own.revision, gpu=settings.classifier.offers_gpu)


def _unscored(cases: list[Case]) -> list[Case]:
    return [case for case in cases if case.wants_draft and not case.is_scored]
