"""What each phase does to one shard. Nothing here knows about Ray."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from time import time

from ehrqa.answer.checker import Checker
from ehrqa.answer.writing import Writer, evidence_texts
from ehrqa.engines.loading import load_engine, load_pair_model
from ehrqa.engines.protocol import Engine, Metered
from ehrqa.errors import InputError, RunError, describe
from ehrqa.evidence.question import rewrite_questions
from ehrqa.evidence.reranking import rerank
from ehrqa.evidence.selection import select
from ehrqa.evidence.voting import vote
from ehrqa.pipeline.folder import PHASES, Phase, RunFolder
from ehrqa.pipeline.materials import Materials
from ehrqa.pipeline.shards import read_counts, read_shard, write_shard
from ehrqa.pipeline.tally import SPAN, USAGE, tally
from ehrqa.records import Alignment, Case, Reason, one_line

Stage = Callable[[Sequence[Case]], Counter[str]]
"""Fills in cases that have not failed, and returns what that cost."""


def vote_stage(materials: Materials, engine: Engine | None = None) -> Stage:
    settings, templates = materials.settings, materials.templates
    if not settings.casts_votes:
        return _rerank_stage(materials)
    classifier = engine or load_engine(settings.classifier)
    examples = materials.example_pool()

    def stage(cases: Sequence[Case]) -> Counter[str]:
        metered = Metered(classifier)
        rewrite_questions(cases, metered, settings, templates["question"])
        vote([case for case in cases if not case.failure], metered, settings, templates, examples)
        return metered.usage

    return stage


def _rerank_stage(materials: Materials) -> Stage:
    classifier = materials.settings.classifier
    model = load_pair_model(classifier.model, classifier.revision, gpu=classifier.gpus > 0)

    def stage(cases: Sequence[Case]) -> Counter[str]:
        rewrite_questions(cases, None, materials.settings, "")
        rerank(cases, model)
        return Counter()

    return stage


def select_stage(materials: Materials) -> Stage:
    def stage(cases: Sequence[Case]) -> Counter[str]:
        for case in cases:
            select(case, materials.settings.select)
        return Counter()

    return stage


def quote_stage(materials: Materials) -> Stage:
    """The answer phase for shards in which every selection fits."""

    def stage(cases: Sequence[Case]) -> Counter[str]:
        Writer(materials.settings, materials.templates).answer(cases)
        _align(cases, materials, gpu=False)
        return Counter()

    return stage


def write_stage(materials: Materials) -> Stage:
    settings = materials.settings
    gpu = settings.writer.gpus > 0
    # The engine goes first, as vLLM sizes its cache from the GPU memory that is free.
    engine = load_engine(settings.writer)
    checker = load_checker(materials, gpu=gpu) if settings.check.enabled else None

    def stage(cases: Sequence[Case]) -> Counter[str]:
        metered = Metered(engine)
        Writer(settings, materials.templates, metered, checker).answer(cases)
        _align(cases, materials, gpu=gpu)
        return metered.usage

    return stage


_load_entailment_model = cache(load_pair_model)


def load_checker(materials: Materials, *, gpu: bool) -> Checker:
    check = materials.settings.check
    model = _load_entailment_model(
        check.model, check.revision, gpu=gpu, batch_size=check.batch_size
    )
    return Checker(model, check.threshold)


def _align(cases: Sequence[Case], materials: Materials, *, gpu: bool) -> None:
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


def check_visible(folder: RunFolder) -> None:
    if not folder.manifest_file.is_file():
        raise InputError(
            f"a worker node cannot see {folder.root}. On a cluster, --out must be on s3://, gs:// "
            "or a file system that every node mounts"
        )


@dataclass(repr=False)
class ShardTask:
    """Takes one shard through one phase and commits it."""

    folder: RunFolder
    phase: Phase
    stage: Stage
    materials: Materials
    retry_failed: bool

    def __call__(self, shard: str) -> Counter[str]:
        target = self.folder.shard_file(self.phase, shard)
        done = target.is_file()
        if done and not self.retry_failed:  # Ray lost the result, but not the work.
            return read_counts(target)
        started = time()
        source = self.folder.shard_file(PHASES[PHASES.index(self.phase) - 1], shard)
        cases = read_shard(source)
        todo = [index for index, case in enumerate(cases) if not case.failure]
        counts: Counter[str] = Counter()
        span = None
        if done:
            earlier = read_shard(target)
            todo = [index for index in todo if earlier[index].failure]
            cases = [new if old.failure else old for new, old in zip(cases, earlier, strict=True)]
            before = read_counts(target)
            counts.update({name: before[name] for name in USAGE})
            span = {name: before[name] for name in SPAN}  # Rates describe the first attempt.
        try:
            counts.update(self.stage([cases[index] for index in todo]))
        except (InputError, RunError):
            raise
        except Exception:  # Find the bad case, from fresh copies, and let the rest finish.
            fresh = read_shard(source)
            for index in todo:
                cases[index] = self._alone(fresh[index], counts)
        counts.update(tally(self.phase, cases, self.materials.settings))
        counts.update(
            span or {"started_ms": int(started * 1000), "finished_ms": int(time() * 1000)}
        )
        return write_shard(target, cases, counts)

    def _alone(self, case: Case, counts: Counter[str]) -> Case:
        attempt = case.model_copy(deep=True)
        try:
            counts.update(self.stage([attempt]))
        except (InputError, RunError):
            raise
        except Exception as error:
            logging.getLogger(__name__).error("case %s: %s", case.case_id, describe(error))
            return case.model_copy(update={"failure": Reason.INTERNAL_ERROR})
        return attempt
