"""What each phase's output depends on. Anything else may change without redoing work."""

from typing import Any

from ehrqa.config import ModelSettings, Settings
from ehrqa.engines.loading import check_entailment_model, check_installed, find_revision
from ehrqa.evidence.voting import vote_template
from ehrqa.hashing import digest
from ehrqa.pipeline.folder import Phase
from ehrqa.pipeline.materials import Materials

_RESOURCE_ARGUMENTS = {
    "block_size",
    "cpu_offload_gb",
    "distributed_executor_backend",
    "download_dir",
    "enable_chunked_prefill",
    "enable_prefix_caching",
    "enforce_eager",
    "gpu_memory_utilization",
    "kv_cache_memory_bytes",
    "max_model_len",
    "max_num_batched_tokens",
    "max_num_seqs",
}


def pin_models(settings: Settings, known: dict[str, str]) -> tuple[Settings, dict[str, str]]:
    """Fix each hub model's revision. A run keeps those that it knows, though the hub moves on."""
    revisions: dict[str, str] = {}
    pinned = {}
    for name in ("classifier", "writer", "check"):
        section = getattr(settings, name)
        if name == "check":
            used = settings.uses_checker
        else:
            check_installed(section)
            used = section.engine in ("vllm", "cross-encoder")
        if used:
            revision = find_revision(
                section.model, section.revision or known.get(section.model, "")
            )
            if name == "check":
                check_entailment_model(section.model, revision)
            revisions[section.model] = revision
            pinned[name] = section.model_copy(update={"revision": revision})
    return settings.model_copy(update=pinned), revisions


def fingerprint_chain(
    materials: Materials, input_digest: str, sample: int | None
) -> dict[Phase, str]:
    settings, templates = materials.settings, materials.templates
    sampled = sample and (sample, settings.seed)
    prepare = digest(input_digest, sampled, _changed(settings.input), settings.question.only)

    voting = [_identity(settings.classifier), _changed(settings.question)]
    if settings.casts_votes:
        voting += [settings.seed, _changed(settings.vote), templates[vote_template(settings)]]
        voting += [settings.examples.count, settings.examples.shared, materials.examples]
        voting += [settings.question.rewrite != "never" and templates["question"]]
    vote = digest(prepare, voting)

    # The select phase also counts the cases that need the writer.
    needs_writer = settings.writer.engine != "none", settings.answer.word_limit
    select = digest(vote, _changed(settings.select, "fitted_for", "fitted_on"), needs_writer)

    answer = digest(
        select,
        settings.seed,
        _identity(settings.writer),
        _changed(settings.answer, "align"),
        _changed(settings.check, "batch_size"),
        [templates["write"], templates["revise"], materials.given_answers],
    )
    return {"prepare": prepare, "vote": vote, "select": select, "answer": answer}


def _changed(section: Any, *ignored: str) -> Any:
    """Defaults are left out, so that a setting added later does not outdate stored work."""
    return section.model_dump(mode="json", exclude_defaults=True, exclude=set(ignored))


def _identity(model: ModelSettings) -> Any:
    arguments = {k: v for k, v in model.engine_args.items() if k not in _RESOURCE_ARGUMENTS}
    identity = model.engine, model.model, model.revision, arguments
    return (*identity, model.template_args) if model.template_args else identity
