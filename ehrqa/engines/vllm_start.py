"""Starts vLLM, and says why if it does not start."""

import os
import re
import shutil
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ehrqa.config import ModelSettings
from ehrqa.errors import RunError

_RAISED = re.compile(r"(?:^|[\])] )((?:\w+\.)*\w*(?:Error|Exception|Interrupt)(?:: .*)?)$")
_SAYS_NOTHING = re.compile(r"initialization failed|root cause", re.I)
_QUEUE = re.compile(r"/dev/shm/psm_\w+$", re.M)
_LINES_KEPT = 2000
_END = b"\0\n"


def prepare_environment(settings: ModelSettings) -> None:
    """Call before vLLM is imported. Whatever the user has set stays."""
    # We sample with neither top-k nor top-p, but the warm-up would compile kernels for them.
    defaults = {"VLLM_USE_FLASHINFER_SAMPLER": "0", "VLLM_LOGGING_STREAM": "ext://sys.stderr"}
    if not (shutil.which("nvcc") and shutil.which("ninja")):
        defaults |= {"VLLM_ALLREDUCE_USE_FLASHINFER": "0", "VLLM_USE_DEEP_GEMM": "0"}
    if not settings.gpus:
        # On a CPU, an engine process of its own only competes for the same cores.
        defaults["VLLM_ENABLE_V1_MULTIPROCESSING"] = "0"
    for name, value in defaults.items():
        os.environ.setdefault(name, value)


def on_cpu() -> bool:
    """The build decides this, whatever the settings reserve."""
    from vllm.platforms import current_platform

    return bool(current_platform.is_cpu())


def engine_arguments(settings: ModelSettings) -> dict[str, Any]:
    arguments = {
        "model": settings.model,
        "revision": settings.revision or None,
        "tensor_parallel_size": settings.tensor_parallel,
        "enable_prefix_caching": True,
        "generation_config": "vllm",  # or the model's own sampling defaults would win
        # Or a small model may fill its reply with white space.
        "structured_outputs_config": {"backend": "xgrammar", "disable_any_whitespace": True},
    }
    if "tokenizer" not in settings.engine_args:
        arguments["tokenizer_revision"] = settings.revision or None
    if settings.tensor_parallel > 1:
        # The actor already holds the GPUs; vLLM's Ray executor would wait for more.
        arguments["distributed_executor_backend"] = "mp"
    if on_cpu():
        # The CPU backend crashes on a seeded request whose prompt is split over two steps.
        arguments["enable_chunked_prefill"] = False
    elif _would_compile_attention(settings):
        arguments["attention_backend"] = "TRITON_ATTN"
    return arguments | settings.engine_args


def _would_compile_attention(settings: ModelSettings) -> bool:
    """vLLM picks FlashInfer on Blackwell, and for an FP8 cache before Hopper, nvcc or not."""
    from vllm.platforms import current_platform
    from vllm.utils.flashinfer import has_flashinfer

    if not current_platform.is_cuda() or "attention_config" in settings.engine_args:
        return False
    generation = current_platform.get_device_capability().major
    fp8_cache = str(settings.engine_args.get("kv_cache_dtype")).startswith("fp8")
    return (generation == 10 or (fp8_cache and generation != 9)) and not has_flashinfer()


def start_llm(settings: ModelSettings) -> Any:
    prepare_environment(settings)
    import torch
    from vllm import LLM

    if on_cpu() and settings.engine_args.get("enforce_eager"):
        torch.compiler.set_stance("force_eager")  # or the sampler is still compiled
    try:
        with _watching_stderr() as lines:
            llm = LLM(**engine_arguments(settings))
    except Exception as error:
        if not _SAYS_NOTHING.search(str(error)):
            raise
        raise RunError(root_cause(lines)) from None
    _unlink_queues()
    return llm


def _unlink_queues() -> None:
    """Prompts reach vLLM's workers through files in /dev/shm, which a killed engine leaves behind.

    Every worker has them open by now, so they need no name.
    """
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(OSError):
            for queue in set(_QUEUE.findall(Path(f"/proc/{child.pid}/maps").read_text())):
                Path(queue).unlink(missing_ok=True)


def root_cause(log: Iterable[str]) -> str:
    """What the engine's own processes raised. vLLM logs it, and tells the caller only to look."""
    raised = (_RAISED.search(line.rstrip()) for line in log if " WARNING " not in line)
    causes = dict.fromkeys(m[1] for m in raised if m and not _SAYS_NOTHING.search(m[1]))
    return "; then ".join(f"{cause:.600}" for cause in list(causes)[:3]) or (
        "its process ended without a message. The usual cause is a lack of memory, which the "
        "node's kernel log would show"
    )


@contextmanager
def _watching_stderr() -> Iterator[deque[str]]:
    """Collect what this process, and those that it starts, write meanwhile. All is passed on."""
    lines: deque[str] = deque(maxlen=_LINES_KEPT)
    caught_up = threading.Event()
    original, (source, sink) = os.dup(2), os.pipe()

    def pass_on() -> None:  # Lasts as long as the engine's processes, which keep the pipe.
        with os.fdopen(source, "rb") as pipe, os.fdopen(original, "wb", buffering=0) as out:
            for line in pipe:
                if not caught_up.is_set():
                    lines.append(line.removesuffix(_END).decode(errors="replace"))
                if line.endswith(_END):
                    caught_up.set()
                out.write(line.removesuffix(_END))

    threading.Thread(target=pass_on, daemon=True).start()
    os.dup2(sink, 2)
    try:
        yield lines
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.write(sink, _END)
        os.close(sink)
        caught_up.wait(10)
