"""The whole job: check everything, then take the run folder through each phase."""

from contextlib import suppress
from functools import partial

from ehrqa import __version__
from ehrqa.config import Settings
from ehrqa.engines.loading import package_versions
from ehrqa.errors import InputError, describe
from ehrqa.hashing import digest
from ehrqa.ingest.survey import Survey, survey_input
from ehrqa.pipeline import lock
from ehrqa.pipeline.fingerprints import fingerprint_chain, pin_models
from ehrqa.pipeline.folder import PHASES, Manifest, RunFolder
from ehrqa.pipeline.materials import Materials, load_materials
from ehrqa.pipeline.memory import collecting_seldom
from ehrqa.pipeline.progress import say, warn
from ehrqa.storage import Location

_MIN_SHARDS = 16


def run_job(
    source: str,
    folder: RunFolder,
    settings: Settings,
    *,
    notes: str | None = None,
    sample: int | None = None,
    retry_failed: bool = False,
) -> None:
    materials = load_materials(settings, warn)
    if not folder.exists() and (folder.root.is_file() or folder.root.children(recursive=True)):
        raise InputError(f"{folder.root} holds other files; give --out a new or empty folder")
    for given in filter(None, [source, notes]):
        if str(folder.root).startswith(f"{Location.of(given)}/"):
            raise InputError(f"--out is inside {given}, and would be read as input; move it")
    survey = survey_input(source, notes, settings, sample)
    materials.check_answers_match(survey)
    for problem in survey.problems:
        warn(problem)
    with lock.hold(folder.root, say):
        folder.save(_new_manifest(folder, survey, materials, sample))
        try:
            with collecting_seldom():
                _run_phases(folder, survey, materials, retry_failed)
        except BaseException as error:
            why = "interrupted" if isinstance(error, KeyboardInterrupt) else describe(error)
            with suppress(OSError):  # The disk may be what failed.
                folder.save(folder.manifest.model_copy(update={"error": why}))
            raise


def _new_manifest(
    folder: RunFolder, survey: Survey, materials: Materials, sample: int | None
) -> Manifest:
    """Also pins the models in `materials`."""
    earlier = folder.manifest if folder.exists() else None
    input_digest = survey.digest()
    if earlier and earlier.input_digest != input_digest:
        raise InputError(
            f"the input has changed since {folder.root} was started; give it a new --out"
        )
    settings = materials.settings
    materials.settings, revisions = pin_models(settings, earlier.models if earlier else {})
    chain = fingerprint_chain(materials, input_digest, sample)
    # Small input gets small shards, so that every actor has work. Once chosen, the size stays.
    replicas = max(settings.classifier.replicas, settings.writer.replicas)
    size = min(settings.run.shard_size, max(1, survey.cases // max(_MIN_SHARDS, 4 * replicas)))
    return Manifest(
        settings=settings.model_dump(mode="json"),
        chain=chain,
        input_digest=input_digest,
        cases=survey.cases,
        shard_sizes={chain["prepare"]: size} | (earlier.shard_sizes if earlier else {}),
        prompts={name: digest(text) for name, text in sorted(materials.templates.items())},
        models=(earlier.models if earlier else {}) | revisions,
        packages={"ehrqa": __version__} | package_versions(),
        example_cases=materials.example_cases,
    )


def _run_phases(
    folder: RunFolder, survey: Survey, materials: Materials, retry_failed: bool
) -> None:
    # Imported late, so that bad input is refused without waiting for Ray.
    from ehrqa.pipeline import cluster
    from ehrqa.pipeline.phases import run_phase
    from ehrqa.pipeline.preflight import check_before_voting
    from ehrqa.pipeline.prepare import prepare
    from ehrqa.pipeline.stages import check_visible

    with cluster.ray_session() as cannot_grow:
        cluster.on_other_nodes(partial(check_visible, folder))
        if sum(counts["cases"] for counts in folder.counts("vote").values()) < survey.cases:
            check_before_voting(materials.settings, cannot_grow=cannot_grow)
        prepare(survey, folder)
        for phase in PHASES[1:]:
            run_phase(phase, folder, materials, retry_failed)
