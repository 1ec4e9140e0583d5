"""The whole job: check everything, then take the run folder through each phase."""

from contextlib import suppress
from functools import partial

from ehrqa.charts.survey import Survey, survey_input
from ehrqa.config import Settings
from ehrqa.errors import InputError, describe
from ehrqa.pipeline.garbage import collecting_seldom
from ehrqa.pipeline.progress import say, warn
from ehrqa.runs import lock
from ehrqa.runs.attempts import begin_attempt
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import PHASES
from ehrqa.runs.materials import fit_to_input, load_materials
from ehrqa.stages.materials import Materials
from ehrqa.storage import Location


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
    fit_to_input(materials, survey, warn)
    folder.grant(settings.run.access)
    with lock.hold(folder.root, say):
        begin_attempt(folder, survey, materials, say, settings)
        try:
            with collecting_seldom():
                _run_phases(folder, survey, materials, retry_failed)
        except BaseException as error:
            why = "interrupted" if isinstance(error, KeyboardInterrupt) else describe(error)
            with suppress(OSError):  # The disk may be what failed.
                folder.save(folder.manifest.model_copy(update={"error": why}))
            raise


def _run_phases(
    folder: RunFolder, survey: Survey, materials: Materials, retry_failed: bool
) -> None:
    # Imported late, so that bad input is refused without waiting for Ray.
    from ehrqa.pipeline import cluster
    from ehrqa.pipeline.phases import run_phase
    from ehrqa.pipeline.preflight import check_before_voting
    from ehrqa.pipeline.prepare import prepare
    from ehrqa.pipeline.shard_task import check_visible

    with cluster.ray_session() as cannot_grow:
        cluster.on_other_nodes(partial(check_visible, folder))
        if sum(counts.cases for counts in folder.counts("vote").values()) < survey.cases:
            check_before_voting(materials.settings, cannot_grow=cannot_grow)
        prepare(survey, folder)
        for phase in PHASES[1:]:
            run_phase(phase, folder, materials, retry_failed)
