"""Votes once, writes every row's answers, and keeps both in the output folder."""

from collections.abc import Callable
from dataclasses import dataclass

from ehrqa.answer.writing import Writer
from ehrqa.charts.survey import survey_input
from ehrqa.config import ModelSettings, Settings
from ehrqa.engines.loading import load_engine
from ehrqa.engines.pinning import pin_models
from ehrqa.engines.protocol import Engine
from ehrqa.errors import InputError
from ehrqa.evaluation.ablation.variants import MOST_SAMPLES, WHOLE_NOTE, table_rows
from ehrqa.hashing import digest
from ehrqa.inputs.archehr import read_cases
from ehrqa.inputs.key import LabelledCase, label_cases, read_key
from ehrqa.inputs.limits import screen
from ehrqa.pipeline import cluster
from ehrqa.pipeline.pool import Actors, map_items
from ehrqa.pipeline.preflight import check_before_voting
from ehrqa.pipeline.progress import say, warn
from ehrqa.profiles import applicable
from ehrqa.reasons import Reason
from ehrqa.records import Case
from ehrqa.runs.fingerprints import Source, fingerprint_chain
from ehrqa.runs.materials import load_materials
from ehrqa.runs.shards import read_counts, read_shard, write_shard
from ehrqa.stages.materials import Materials
from ehrqa.stages.steps import is_fit_to_judge, load_checker
from ehrqa.stages.voting import vote_stage
from ehrqa.storage import Location


@dataclass(repr=False)
class Experiment:
    settings: Settings  # as the user gave them
    materials: Materials  # with enough samples for the whole sweep
    labelled: list[LabelledCase]
    votes_file: Location
    answers_file: Location

    def voted(self) -> list[LabelledCase]:
        pairs = zip(read_shard(self.votes_file), self.labelled, strict=True)
        return [LabelledCase(case, item.labels) for case, item in pairs]

    def answered(self) -> dict[str, list[Case]]:
        cases, size = read_shard(self.answers_file), len(self.labelled)
        names = table_rows([], self.settings)
        return {name: cases[row * size : (row + 1) * size] for row, name in enumerate(names)}

    def vote(self, engine: Engine) -> None:
        cases = [item.case for item in self.labelled]
        write_shard(self.votes_file, vote_stage(self.materials, engine)(cases))

    def answer(self, engine: Engine) -> None:
        settings, templates = self.settings, self.materials.templates
        gpu = settings.writer.gpus > 0
        checker = None
        if settings.check.enabled:
            judge = engine if is_fit_to_judge(self.materials, engine) else None
            checker = load_checker(self.materials, gpu=gpu, judge=judge)
        rows = table_rows(self.voted(), settings)
        selected = [case for name in rows if name != WHOLE_NOTE for case in rows[name]]
        Writer(settings, templates, engine, checker).answer([c for c in selected if not c.failure])

        # The baseline's model picks its own citations, so nothing is appended or fallen back on.
        plain = settings.answer.model_copy(update={"max_evidence": 0, "structured": False})
        whole = settings.model_copy(update={"answer": plain})
        baseline = Writer(whole, templates | {"write": templates["whole-note"]}, engine)
        baseline.summarise([case for case in rows[WHOLE_NOTE] if not case.failure])
        for case in rows[WHOLE_NOTE]:
            case.answer = [] if case.method == "fallback" else case.answer
        write_shard(self.answers_file, selected + rows[WHOLE_NOTE])


def plan_experiment(xml: str, key: str, out: Location, settings: Settings) -> Experiment:
    if not settings.casts_votes or not settings.has_writer:
        raise InputError("the paper's experiments need language models: use --profile paper")
    if settings.examples.shared:
        raise InputError("examples are drawn leave-one-out here: set examples.shared=false")
    settings = applicable(settings, messages=False, charts=False)
    survey = survey_input(xml, None, settings, None)
    labelled = label_cases(map(screen, read_cases(Location.of(xml))), read_key(key))
    if len(labelled) < 2:
        raise InputError("leave-one-out needs at least two labelled cases")
    samples = max(MOST_SAMPLES, settings.vote.samples)
    voting = settings.model_copy(
        update={"vote": settings.vote.model_copy(update={"samples": samples})}
    )
    materials = load_materials(voting, warn)
    materials.settings, _ = pin_models(voting, {})
    labels = [item.labels for item in labelled]
    chain = fingerprint_chain(materials, Source(digest(survey.digest(), labels)))
    answers = digest(chain["answer"], settings.vote.samples, materials.templates["whole-note"])
    work = out / "work"
    return Experiment(
        settings,
        materials,
        labelled,
        work / f"votes-{chain['vote']}.parquet",
        work / f"answers-{answers}.parquet",
    )


def run_models(experiment: Experiment) -> None:
    """Do what the output folder lacks. A model that both votes and writes is loaded once."""
    settings = experiment.materials.settings
    steps: list[tuple[str, ModelSettings, list[Callable[[Engine], None]]]] = []
    if not _is_done(experiment.votes_file):
        steps.append(("classifier", settings.classifier, [experiment.vote]))
    if steps or not _is_done(experiment.answers_file):
        if steps and settings.one_model:
            steps = [("writer", settings.writer, [experiment.vote, experiment.answer])]
        else:
            steps.append(("writer", settings.writer, [experiment.answer]))
    if not steps:
        return
    with cluster.ray_session() as cannot_grow:
        if not _is_done(experiment.votes_file):
            check_before_voting(settings, cannot_grow=cannot_grow)
        elif cannot_grow:
            cluster.check_fits(settings.writer, "writer")
        for role, model, work in steps:
            say(f"Running {model.model}: {' and '.join(step.__name__ for step in work)}")
            shape = cluster.shape_of(model)
            cluster.wait_for(shape, f"the {role}", settings.run.wait_seconds, say)
            list(map_items([role], _on_engine(model, work), settings.run, Actors(shape, 1, 1)))


def _is_done(file: Location) -> bool:
    """A model's failures may have been mended since, so they are tried again."""
    mendable = (Reason.PROMPT_TOO_LONG, Reason.ENGINE_ERROR, Reason.NO_LABEL)
    return file.is_file() and not any(read_counts(file).failures[why] for why in mendable)


def _on_engine(
    model: ModelSettings, work: list[Callable[[Engine], None]]
) -> Callable[[], Callable[[str], None]]:
    def run(_: str) -> None:
        engine = load_engine(model)
        for step in work:
            step(engine)

    return lambda: run
