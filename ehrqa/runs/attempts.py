"""The manifest for a new attempt at a run, and what it keeps of the attempts before."""

import uuid
from collections.abc import Callable, Iterator

from ehrqa.charts.survey import Survey
from ehrqa.config import Settings
from ehrqa.engines.loading import package_versions
from ehrqa.engines.pinning import pin_models
from ehrqa.errors import InputError
from ehrqa.evidence.voting import copy_votes
from ehrqa.hashing import digest
from ehrqa.inputs.files import documents_digest
from ehrqa.records import Case
from ehrqa.runs.fingerprints import Source, fingerprint_chain, logic_versions, vote_fingerprint
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import Manifest
from ehrqa.runs.shards import read_shard
from ehrqa.stages.materials import Materials
from ehrqa.version import VERSION

_MIN_SHARDS = 16


def begin_attempt(
    folder: RunFolder,
    survey: Survey,
    materials: Materials,
    say: Callable[[str], None],
    given: Settings | None = None,
) -> None:
    """Saves the manifest, and pins the models in `materials`. It records the `given` settings."""
    documents = survey.note_files and documents_digest(survey.note_files, survey.settings.input)
    source = Source(survey.digest(), survey.is_xml, survey.sample, documents or "")
    fresh = Manifest(settings={}, chain={}, input_digest=source.digest, run_id=uuid.uuid4().hex)
    earlier = folder.manifest if folder.exists() else fresh
    if earlier.input_digest != source.digest:
        raise InputError(
            f"the input has changed since {folder.root} was started; give it a new --out"
        )
    settings = materials.settings
    materials.settings, revisions = pin_models(settings, earlier.models)
    chain = fingerprint_chain(materials, source)
    # Small input gets small shards, so that every actor has work. Once chosen, the size stays.
    replicas = max(settings.classifier.replicas, settings.writer.replicas)
    size = min(settings.run.shard_size, max(1, survey.cases // max(_MIN_SHARDS, 4 * replicas)))
    if earlier.cases == survey.cases:  # Then each shard holds the same cases as before.
        size = earlier.shard_size
    # Ranking again costs little, and depends on more of a case than votes do.
    is_alike = earlier.cases == survey.cases and not settings.ranks_charts
    voting = vote_fingerprint("", materials, source, routed=False)
    # Format 1 did not record how it voted, but its fingerprint can be worked out again.
    derived = [vote_fingerprint(p, materials, source, routed=False) for p in earlier.shard_sizes]
    recorded = [name for name, how in earlier.votings.items() if how == voting]
    alike = dict.fromkeys(derived + recorded if is_alike else [])
    manifest = Manifest(
        settings=(given or settings).model_dump(mode="json"),
        chain=chain,
        input_digest=source.digest,
        cases=survey.cases,
        shard_sizes={chain["prepare"]: size} | earlier.shard_sizes,
        prompts={name: digest(text) for name, text in sorted(materials.templates.items())},
        models=earlier.models | revisions,
        packages={"ehrqa": VERSION} | package_versions(),
        example_cases=materials.example_cases,
        run_id=earlier.run_id,
        logic=logic_versions(settings, source),
        unkeyed=earlier.chain["prepare"] if earlier.format_version == 1 else earlier.unkeyed,
        votings=earlier.votings | {chain["vote"]: voting},
        reusable_votes=[
            name
            for name in alike
            if name != chain["vote"] and (folder.root / "vote" / name).is_folder()
        ],
    )
    for line in _redone(folder, earlier, manifest):
        say(line)
    folder.save(manifest)


def _redone(folder: RunFolder, earlier: Manifest, now: Manifest) -> Iterator[str]:
    for phase in earlier.phases:
        if earlier.chain[phase] != now.chain[phase] and folder.finished_shards(phase):
            is_new = earlier.logic.get(phase, 1) != now.logic[phase]
            why = "this release does it differently" if is_new else "what it depends on has changed"
            yield f"Redoing the {phase} phase and any after it, as {why}."
            if now.reusable_votes:
                yield "A case whose question and sentences are unchanged keeps its votes."
            return


def keep_votes(folder: RunFolder, shard: str, cases: list[Case]) -> None:
    """Give each case the votes of an earlier attempt that asked the same of the same sentences."""
    for fingerprint in folder.manifest.reusable_votes:
        file = folder.root / "vote" / fingerprint / f"{shard}.parquet"
        voted = {_ballot(c): c for c in read_shard(file) if not c.failure} if file.is_file() else {}
        for case in cases:
            if not case.is_scored and (old := voted.get(_ballot(case))):
                case.rewritten_question, case.asks = old.rewritten_question, old.asks
                for new, kept in zip(case.sentences, old.sentences, strict=True):
                    copy_votes(kept, new)
                    new.answers = kept.answers


def _ballot(case: Case) -> str:
    """All of a case that its votes depend on."""
    sentences = [(sentence.id, case.scored_line(sentence)) for sentence in case.sentences]
    return digest(case.case_id, case.question, case.narrative, sentences)
