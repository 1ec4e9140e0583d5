"""Where a small model runs."""

from contextlib import suppress
from typing import Any

import torch

_WORKING_BYTES = 512 << 20


def placed(model: Any, *, gpu: bool) -> Any:
    """On the GPU if it is offered, has room, perhaps beside vLLM, and can run this torch."""
    model.eval().requires_grad_(False)
    if gpu and torch.cuda.is_available():
        with suppress(RuntimeError):
            torch.ones(1, device="cuda").add(1).cpu()
            if torch.cuda.mem_get_info()[0] > model.get_memory_footprint() + _WORKING_BYTES:
                return model.to("cuda")
    return model.to("cpu")
