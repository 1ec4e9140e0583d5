"""What a user would write instead: the same model, with the whole chart in one plain prompt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from time import time

from ehrqa.answer.checker import Claim
from ehrqa.answer.drafts import read_pipes
from ehrqa.answer.prompts import evidence_texts, excerpts
from ehrqa.engines.loading import load_engine
from ehrqa.engines.protocol import Engine, Metered, Reply, Request
from ehrqa.engines.thinking import without_thinking
from ehrqa.evaluation.inbox import Expected, Marks, marks_of
from ehrqa.pipeline import cluster
from ehrqa.pipeline.pool import Actors, map_items
from ehrqa.pipeline.progress import Progress, say
from ehrqa.prompting import render
from ehrqa.records import Case, Route, one_line
from ehrqa.runs.counts import Counts
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.shards import read_shard
from ehrqa.stages.materials import Materials
from ehrqa.stages.steps import load_checker


def run_baseline(
    folder: RunFolder, materials: Materials, expected: Mapping[str, Expected]
) -> tuple[list[Marks], list[Counts]]:
    """On the run's prepared cases. Only marks and counts come back through Ray."""
    settings, marks, costs = materials.settings, [], []
    with cluster.ray_session(), Progress("baseline", folder.manifest.cases, 0) as progress:
        shape = cluster.shape_of(settings.writer)
        cluster.wait_for(shape, "the baseline", settings.run.wait_seconds, say)
        build = partial(_Baseline.load, folder, materials, expected)
        shards, actors = folder.manifest.shards or [], Actors(shape, 1, shards_in_flight=3)
        for own, cost in map_items(shards, build, settings.run, actors):
            progress.advance(cost.cases)
            marks += own
            costs.append(cost)
    return marks, costs


@dataclass(repr=False)
class _Baseline:
    folder: RunFolder
    materials: Materials
    expected: Mapping[str, Expected]
    engine: Engine

    @classmethod
    def load(
        cls, folder: RunFolder, materials: Materials, expected: Mapping[str, Expected]
    ) -> "_Baseline":
        return cls(folder, materials, expected, load_engine(materials.settings.writer))

    def __call__(self, shard: str) -> tuple[list[Marks], Counts]:
        cases = read_shard(self.folder.shard_file("prepare", shard))
        cost = Counts(cases=len(cases), started_ms=int(1000 * time()))
        readable = [case for case in cases if not case.failure]
        replies = Metered(self.engine, cost).complete(list(map(self._request, readable)))
        cost.finished_ms = int(1000 * time())
        for case, reply in zip(readable, replies, strict=True):
            self._read(case, reply)
        return [marks_of(case, self.expected[case.case_id]) for case in cases], cost

    def _request(self, case: Case) -> Request:
        settings = self.materials.settings
        prompt = render(
            self.materials.templates["baseline"],
            word_limit=str(settings.answer.word_limit),
            chart=excerpts([s.model_copy(update={"copied_from": None}) for s in case.sentences]),
            sent=(case.asked_at or "today")[:10],
            message=one_line(case.narrative or case.question),
        )
        return Request(prompt, settings.seed, 0, settings.answer.max_tokens)

    def _read(self, case: Case, reply: Reply) -> None:
        """The checker, with no judge, only counts: the draft stays as it was written."""
        case.failure = reply.failure
        if signal := re.search(r"\b(URGENT|NONE)\b", without_thinking(reply.text)):
            case.route = Route.URGENT if signal[1] == "URGENT" else None
        elif not reply.failure:
            evidence = evidence_texts(case.sentences)
            case.answer = read_pipes(reply, evidence, whole=True).sentences
            checker = load_checker(self.materials, gpu=self.materials.settings.writer.gpus > 0)
            claims = [
                Claim(s.text, s.citations, {i: evidence[i] for i in s.citations}, case.narrative)
                for s in case.answer
            ]
            case.verdicts = [review.verdict for review in checker.review(claims)]
