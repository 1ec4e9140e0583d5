"""What each phase's output depends on. Anything else may change without redoing work."""

import re
from dataclasses import dataclass
from typing import Any

from ehrqa.config import EngineKind, Settings
from ehrqa.evidence.probes import shipped_probes
from ehrqa.evidence.voting import vote_template
from ehrqa.hashing import digest
from ehrqa.profiles import departures
from ehrqa.runs.manifest import Phase
from ehrqa.stages.materials import Materials

_PROMPTED_WRONGLY_IN_1 = re.compile(r"qwen3|(mis|minis|magis|mix|devs)tral|gpt-oss", re.I)


@dataclass(frozen=True)
class Source:
    """The input, as far as fingerprints care."""

    digest: str
    is_xml: bool = True
    sample: int | None = None
    documents: str = ""  # a digest of what the notes name


def logic_versions(settings: Settings, source: Source) -> dict[Phase, int]:
    """Raise a phase's version when its code gives another result, for the runs that it affects."""
    classifier = settings.classifier
    is_served = classifier.kind is EngineKind.OPENAI
    return {
        "prepare": 1 if source.is_xml else 3,
        "vote": 3 if is_served else 2 if _PROMPTED_WRONGLY_IN_1.search(classifier.model) else 1,
        "select": 1,
        "answer": 3 if settings.has_writer or settings.answer.align else 1,
    }


def fingerprint_chain(materials: Materials, source: Source) -> dict[Phase, str]:
    settings, templates = materials.settings, materials.templates
    sampled = source.sample and (source.sample, settings.seed)
    prepare = digest(
        source.digest,
        sampled,
        _changed(settings, "input"),
        settings.question.only,
        *_logic("prepare", settings, source),
        *filter(
            None, [source.documents, not source.is_xml and _changed(settings, "chart", "rank")]
        ),
        *[settings.encoder.model_dump()] * settings.chart.by_meaning,
    )
    vote = vote_fingerprint(prepare, materials, source)
    select = digest(
        vote,
        _changed(settings, "select", "fitted_for", "fitted_on"),
        (settings.has_writer, settings.answer.word_limit),  # It counts who needs the writer.
        *[settings.answer.voice] * (settings.answer.voice != "clinician"),
        *_logic("select", settings, source),
    )
    answer = digest(
        select,
        settings.seed,
        settings.writer.identity,
        _changed(settings, "answer", "align", "sensitive", "site"),
        _checking(materials),
        [templates["write"], templates["revise"], materials.given_answers],
        *_logic("answer", settings, source),
        *([templates["reply"]] if settings.answer.voice == "patient" else []),
        *([templates["summary"]] if settings.answer.structured else []),
        *([materials.site.model_dump()] if materials.site else []),
        *(
            [materials.sensitive.model_dump()]
            if materials.sensitive and settings.answer.sensitive
            else []
        ),
    )
    return {"prepare": prepare, "vote": vote, "select": select, "answer": answer}


def vote_fingerprint(
    prepare: str, materials: Materials, source: Source, *, routed: bool = True
) -> str:
    settings, templates = materials.settings, materials.templates
    voting = [settings.classifier.identity, _changed(settings, "question")]
    if settings.classifier_is_llm:
        voting += [settings.seed, _changed(settings, "vote"), templates[vote_template(settings)]]
        voting += [settings.examples.count, settings.examples.shared, materials.examples]
        voting += [settings.question.rewrite != "never" and templates["question"]]
    if settings.votes_with_encoder and (
        routed or settings.ranks_charts or settings.classifier_is_llm
    ):
        voting += [
            settings.ranks_charts,
            settings.encoder.model_dump(),
            shipped_probes().model_dump(),
        ]
    if settings.route.enabled and routed:
        prompts = settings.classifier_is_llm and templates["route"]
        voting += [settings.route.model_dump(), prompts]
    return digest(prepare, voting, *_logic("vote", settings, source))


def _checking(materials: Materials) -> Any:
    settings = materials.settings
    if not settings.uses_checker:
        return {}
    checking = _changed(settings, "check", "vocabulary")
    if materials.vocabulary:
        checking["vocabulary"] = materials.vocabulary
    if settings.check.enabled and settings.has_judge:
        checking["judge"] = materials.templates["judge"]
    return checking


def _changed(settings: Settings, section: str, *ignored: str) -> Any:
    """Against format 1's defaults, so that neither a new setting nor a new default is missed."""
    values = departures(settings).get(section, {})
    return {name: value for name, value in values.items() if name not in ignored}


def _logic(phase: Phase, settings: Settings, source: Source) -> list[int]:
    """Version 1 adds nothing, so that format 1's fingerprints still hold."""
    version = logic_versions(settings, source)[phase]
    return [version] if version > 1 else []
