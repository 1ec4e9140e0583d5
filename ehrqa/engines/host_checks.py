"""What vLLM needs of the node that it runs on."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from ehrqa.config import EngineKind, ModelSettings, Role, Settings
from ehrqa.engines.findings import Finding, NotApplicable, attempt, gibibytes
from ehrqa.engines.vllm_checks import VllmChecks
from ehrqa.engines.vllm_start import on_cpu
from ehrqa.errors import InputError

_QUEUE_BYTES = 240 << 20  # vLLM keeps a ring of this size for each worker, and one for them all
_SCRATCH_BYTES = 2 << 30  # Ray's logs and compiled kernels


def check_host(role: Role, settings: Settings) -> list[Finding]:
    model: ModelSettings = getattr(settings, role)
    checks = [
        ("driver", partial(_driver, model), "Check the GPU's driver with nvidia-smi"),
        ("compiler", partial(_compiler, model), "Install gcc and python3-dev"),
        ("shared memory", partial(_shared_memory, model), "Mount /dev/shm"),
        ("disk", partial(_disk, settings), "Check HF_HOME and TMPDIR"),
    ]
    return [attempt(role, *check) for check in checks]


def _driver(model: ModelSettings) -> str:
    if not model.gpus or (model.kind is EngineKind.VLLM and on_cpu()):
        raise NotApplicable("it uses no GPU here")
    import torch

    try:
        torch.ones(1, device="cuda").sum().item()  # Needs a kernel that is built for this GPU.
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            f"torch, built for CUDA {torch.version.cuda}, cannot use the GPU: {error!s:.300}. "
            "Install an NVIDIA driver for that CUDA, and in a container pass the GPUs in"
        ) from None
    return f"runs CUDA {torch.version.cuda} on {torch.cuda.get_device_name()}"


def _compiler(model: ModelSettings) -> str:
    """Triton builds a small Python module for each kernel that it launches."""
    if model.kind is not EngineKind.VLLM:
        raise NotApplicable("only vLLM needs one")
    cure = "install gcc and Python's headers (on Ubuntu, build-essential and python3-dev)"
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    if not compiler:
        raise InputError(f"Triton finds no C compiler; {cure}")
    with tempfile.TemporaryDirectory() as scratch:
        command = [compiler, "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}"]
        command += ["-x", "c", "-", "-o", f"{scratch}/probe.so"]
        done = subprocess.run(command, input="#include <Python.h>", capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{compiler} cannot build with Python.h ({done.stderr:.200}); {cure}")
    return f"{compiler} builds with Python.h"


def _shared_memory(model: ModelSettings) -> str:
    if model.kind is not EngineKind.VLLM or model.tensor_parallel == 1:
        raise NotApplicable("only tensor parallelism needs it")
    need, free = (model.tensor_parallel + 1) * _QUEUE_BYTES, shutil.disk_usage("/dev/shm").free
    if free < need:
        raise InputError(
            f"/dev/shm has {gibibytes(free)} free, and each replica needs {gibibytes(need)}; use "
            "docker's --shm-size, or in Kubernetes an emptyDir of medium Memory"
        )
    return f"{gibibytes(free)} free in /dev/shm"


def _disk(settings: Settings) -> str:
    from huggingface_hub.constants import HF_HUB_CACHE

    needs = {tempfile.gettempdir(): _SCRATCH_BYTES}
    # A node serves both phases in turn, and keeps both models.
    roles: list[Role] = ["classifier", "writer"]
    models = {getattr(settings, name).model: name for name in roles}
    for name in models.values():
        model: ModelSettings = getattr(settings, name)
        with suppress(Exception):  # The check of access says why.
            weights = VllmChecks(name, settings).weights if model.kind is EngineKind.VLLM else None
            if weights and not weights.are_here:
                folder = model.engine_args.get("download_dir") or HF_HUB_CACHE
                needs[folder] = needs.get(folder, 0) + weights.size()
    found = []
    for folder, need in needs.items():
        nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        found.append(f"{gibibytes(free := shutil.disk_usage(nearest).free)} free in {folder}")
        if free < need:
            raise InputError(
                f"{found[-1]}, and {gibibytes(need)} is needed; give the node a larger disk, or "
                "point HF_HOME or TMPDIR at one"
            )
    return ", ".join(found)
