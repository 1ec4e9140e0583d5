"""Weights and cache against a node's memory. Sizes err low, so what is refused cannot fit."""

from dataclasses import dataclass
from typing import Any

from ehrqa.engines.findings import gibibytes
from ehrqa.engines.vllm_start import on_cpu
from ehrqa.engines.weights import Weights
from ehrqa.errors import InputError

_WORKING_BYTES = 1 << 30  # activations and CUDA graphs
_CHECKER_BYTES = 1 << 30


@dataclass(frozen=True)
class Need:
    """In bytes, for each of a replica's workers."""

    weights: float
    cache: float  # for one request of the longest length

    def __str__(self) -> str:
        return f"{gibibytes(self.weights)} of weights and {gibibytes(self.cache)} of cache"


def check_memory(role: str, config: Any, weights: Weights | None, *, beside_checker: bool) -> str:
    """`config` is vLLM's own."""
    need, workers = need_of(config, weights), config.parallel_config.world_size
    fixed_cache = config.cache_config.kv_cache_memory_bytes
    if fixed_cache and fixed_cache < need.cache:
        raise InputError(
            f"one request needs {gibibytes(need.cache)} of cache; raise "
            f"{role}.engine_args.kv_cache_memory_bytes, or lower max_model_len there"
        )
    need = Need(need.weights, fixed_cache or need.cache)
    if on_cpu():
        import psutil

        total = psutil.virtual_memory().total
        if workers * (need.weights + need.cache) > total:
            raise InputError(
                f"{workers} × {need} do not fit this node's {gibibytes(total)} of memory; use a "
                f"smaller {role}.model, or a GPU"
            )
        return f"{need}, in {gibibytes(total)}"
    import torch

    free, total = min(map(torch.cuda.mem_get_info, range(torch.cuda.device_count())))
    share = config.cache_config.gpu_memory_utilization
    if fixed_cache and free >= share * total:  # The share then only has to be free at the start.
        return fit_with_fixed_cache(role, need, free, beside_checker=beside_checker)
    return fit_on_gpu(role, need, free, total, share, beside_checker=beside_checker)


def fit_with_fixed_cache(role: str, need: Need, free: int, *, beside_checker: bool) -> str:
    if need.weights + need.cache + _WORKING_BYTES + beside_checker * _CHECKER_BYTES > free:
        raise InputError(
            f"{need} for each GPU leave no room to work in the {gibibytes(free)} that is free. "
            f"Raise {role}.tensor_parallel, or lower {role}.engine_args.kv_cache_memory_bytes"
        )
    return f"{need}, in {gibibytes(free)}"


def fit_on_gpu(
    role: str, need: Need, free: int, total: int, share: float, *, beside_checker: bool
) -> str:
    setting = f"{role}.engine_args.gpu_memory_utilization"
    room = f"{gibibytes(share * total)}, which is {share:.0%} of each GPU"
    if need.weights + need.cache + _WORKING_BYTES > share * total:
        raise InputError(
            f"{need} for each GPU leave no room to work in {room}. Raise {role}.tensor_parallel "
            f"or {setting}, lower max_model_len, or use a smaller or quantised model"
        )
    if free < share * total:
        raise InputError(
            f"vLLM asks for {room}, and only {gibibytes(free)} is free; stop what else uses the "
            f"GPU, or lower {setting}"
        )
    if beside_checker and free - share * total < _CHECKER_BYTES:
        raise InputError(f"vLLM takes {room}, and the checker shares it; lower {setting}")
    return f"{need}, in {room}"


def need_of(config: Any, weights: Weights | None) -> Need:
    model, parallel = config.model_config, config.parallel_config
    offloaded = config.offload_config.uva.cpu_offload_gb * 2**30
    own = max(0, _weight_bytes(model, weights) / parallel.world_size - offloaded)

    window = min(model.get_sliding_window() or model.max_model_len, model.max_model_len)
    kinds = getattr(model.hf_text_config, "layer_types", None)
    if kinds:  # Other kinds of layer keep a state of fixed size.
        lengths = {"full_attention": model.max_model_len, "sliding_attention": window}
        tokens = sum(lengths.get(kind, 0) for kind in kinds) / parallel.pipeline_parallel_size
    else:
        tokens = 0 if model.is_hybrid else model.get_num_layers(parallel) * window
    numbers = model.get_num_kv_heads(parallel) * model.get_head_size() * (1 if model.use_mla else 2)
    width = model.dtype.itemsize if config.cache_config.cache_dtype == "auto" else 1
    return Need(own, tokens * numbers * width)


def _weight_bytes(model: Any, weights: Weights | None) -> float:
    narrowest = 1 if "8" in str(model.quantization) else 0.5
    if weights and weights.counts:
        quantised_on_load = model.quantization and not model.model_arch_config.quantization_config
        return weights.size(narrowest if quantised_on_load else model.dtype.itemsize)
    # Without headers, count the layers of a dense model.
    shape = model.hf_text_config
    heads = shape.num_attention_heads + model.get_total_num_kv_heads()
    row = 2 * heads * model.get_head_size() + 3 * getattr(shape, "intermediate_size", 0)
    layers = model.get_total_num_hidden_layers() * model.get_hidden_size() * row
    return float(layers * (narrowest if model.quantization else model.dtype.itemsize))
