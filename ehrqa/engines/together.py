"""Whether the classifier and the writer fit this machine at once. A batch never needs that."""

from ehrqa.config import EngineKind, ModelSettings, Settings
from ehrqa.engines.findings import gibibytes
from ehrqa.engines.weights import find_weights
from ehrqa.errors import InputError

_USUAL_SHARE = 0.92  # vLLM's default gpu_memory_utilization
_CURE = "Put one on a server with engine=openai, or use `ehrqa run`, which loads one at a time"


def place_together(settings: Settings) -> Settings:
    """The settings with GPUs dealt out where there are enough. Loads nothing."""
    roles = ["writer"] if settings.one_model else ["classifier", "writer"]
    named = {role: getattr(settings, role) for role in roles}
    models = {role: model for role, model in named.items() if model.kind is EngineKind.VLLM}
    if len(on_cpu := [model for model in models.values() if not model.gpus]) > 1:
        _check_memory(on_cpu)
    on_gpus = {role: model for role, model in models.items() if model.gpus}
    return settings.model_copy(update=_deal_gpus(on_gpus)) if on_gpus else settings


def _deal_gpus(models: dict[str, ModelSettings]) -> dict[str, ModelSettings]:
    import torch

    present, needs = torch.cuda.device_count(), [model.gpus for model in models.values()]
    arguments = [model.engine_args for model in models.values()]
    shares = sum(own.get("gpu_memory_utilization", _USUAL_SHARE) for own in arguments)
    if present >= max(needs) and (shares <= 1 or any("device_ids" in own for own in arguments)):
        return {}
    if present < sum(needs):
        raise InputError(
            f"the {' and the '.join(models)} must be in memory together, which takes {sum(needs)} "
            f"GPUs, and this machine has {present}. {_CURE}"
        )
    free = iter(range(present))
    return {
        role: model.model_copy(
            update={
                "engine_args": model.engine_args
                | {"device_ids": [next(free) for _ in range(model.gpus)]}
            }
        )
        for role, model in models.items()
    }


def _check_memory(models: list[ModelSettings]) -> None:
    import psutil

    need, total = 0, psutil.virtual_memory().total
    for model in models:
        arguments = model.engine_args
        weights = find_weights(model.model, model.revision, arguments.get("download_dir"))
        need += weights.size(4 if arguments.get("dtype") == "float32" else 2)
        need += arguments.get("kv_cache_memory_bytes", 0) * model.tensor_parallel
    if need > total:
        raise InputError(
            f"the classifier and the writer must be in memory together, which takes "
            f"{gibibytes(need)}, and this machine has {gibibytes(total)}. {_CURE}"
        )
