"""Every check that a run makes and more, with no input."""

from collections.abc import Iterator
from functools import partial

from ehrqa.config import Role, Settings
from ehrqa.engines.findings import Finding, Outcome, attempt
from ehrqa.engines.host_checks import check_host
from ehrqa.engines.loading import package_versions
from ehrqa.engines.model_checks import check_model
from ehrqa.engines.pinning import pin_models
from ehrqa.errors import InputError, RunError
from ehrqa.pipeline import cluster
from ehrqa.pipeline.known_answers import check_answers
from ehrqa.pipeline.preflight import used_roles, where_they_run
from ehrqa.pipeline.progress import say, warn
from ehrqa.runs.materials import load_materials
from ehrqa.stages.materials import Materials


def examine(settings: Settings) -> Iterator[Finding]:
    """Models are loaded only if nothing else has failed."""
    materials = load_materials(settings, warn)
    yield (found := attempt("driver", "models", partial(_pin, materials)))
    if found.failed:
        return
    settings, roles = materials.settings, used_roles(settings)
    with cluster.ray_session() as cannot_grow:
        sound = True
        for role in roles:
            for finding in _without_weights(role, settings, cannot_grow):
                sound &= not finding.failed
                yield finding
        # Only now, since waiting for a worker may have added nodes.
        yield (versions := attempt("cluster", "versions", _same_versions))
        for role in roles:
            if sound and not versions.failed:
                say(f"Loading the {role}")
                yield from _with_weights(role, materials)
            else:
                yield Finding(role, "known answers", Outcome.SKIPPED, "mend what failed first")


def _pin(materials: Materials) -> str:
    materials.settings, revisions = pin_models(materials.settings, {})
    return ", ".join(f"{model} at {commit[:8]}" for model, commit in revisions.items()) or "served"


def _without_weights(role: Role, settings: Settings, cannot_grow: bool) -> list[Finding]:
    try:
        if cannot_grow:
            cluster.check_fits(getattr(settings, role), role)
        return next(where_they_run([role], settings, _model_and_host))
    except (InputError, RunError) as error:
        return [Finding(role, "node", Outcome.FAILED, str(error))]


def _model_and_host(role: Role, settings: Settings) -> list[Finding]:
    return check_model(role, settings) + check_host(role, settings)


def _with_weights(role: Role, materials: Materials) -> list[Finding]:
    try:
        return next(
            where_they_run([role], materials.settings, lambda *_: check_answers(role, materials))
        )
    except RunError as error:
        return [Finding(role, "loading", Outcome.FAILED, str(error))]


def _same_versions() -> str:
    ours, nodes = package_versions(), cluster.on_each_node(package_versions)
    differences = [
        f"{name} is {theirs.get(name, 'missing')} on {node} and {ours.get(name, 'missing')} here"
        for node, theirs in nodes.items()
        for name in sorted(ours.keys() | theirs.keys())
        if theirs.get(name) != ours.get(name)
    ]
    if differences:
        raise InputError(f"{'; '.join(differences[:5])}. Install constraints.txt on every node")
    listed = ", ".join(f"{name} {version}" for name, version in ours.items())
    return f"the same on {len(nodes)} node{'s' * (len(nodes) > 1)}: {listed}"
