"""Whether a model's weights can be had, and how large they are, from their headers alone."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub
from safetensors import SafetensorError, safe_open

from ehrqa.errors import InputError

_INDEX = "model.safetensors.index.json"
_OTHER_FORMATS = (".bin", ".pt", ".pth", ".gguf", ".tensors")
_FLOATS = ("F64", "F32", "F16", "BF16")


class _Absent(InputError):
    """A file is not there. The hub fetches such a file, but never mends a damaged one."""


@dataclass(frozen=True)
class Weights:
    counts: Counter[str]  # of numbers, by safetensors' name for their type; empty if unknown
    are_here: bool

    def size(self, float_bytes: float | None = None) -> int:
        """In bytes: as stored, or with each unquantised number taking `float_bytes`."""
        return round(
            sum(
                count * (float_bytes if float_bytes and kind in _FLOATS else _width(kind))
                for kind, count in self.counts.items()
            )
        )


def find_weights(model: str, revision: str, download_dir: str | None = None) -> Weights:
    if Path(model).is_dir():
        return _in_folder(Path(model))
    try:
        options = {"revision": revision or None, "cache_dir": download_dir}
        config = hub.hf_hub_download(model, "config.json", **options)  # type: ignore[call-overload]
        return _in_folder(Path(config).parent)
    except _Absent:
        if hub.is_offline_mode():
            raise
    try:
        metadata = hub.get_safetensors_metadata(model, revision=revision or None)
    except hub.errors.NotASafetensorsRepoError:
        return Weights(Counter(), are_here=False)
    return Weights(Counter({str(k): n for k, n in metadata.parameter_count.items()}), False)


def _in_folder(folder: Path) -> Weights:
    cure = "fetch or copy the model again, on every node"
    files = sorted(folder.glob("*.safetensors"))
    if not files:
        if any(file.suffix in _OTHER_FORMATS for file in folder.iterdir()):
            return Weights(Counter(), are_here=True)
        raise _Absent(f"{folder} holds no weights; {cure}")
    # Mistral's folders hold the weights twice, and a site may have fetched either copy.
    single = [file for file in files if file.name.startswith("consolidated")]
    if single:
        files = single
    elif (folder / _INDEX).is_file():
        names = json.loads((folder / _INDEX).read_bytes())["weight_map"].values()
        files = [folder / name for name in sorted(set(names))]
    counts: Counter[str] = Counter()
    for file in files:
        try:
            with safe_open(file, "numpy") as stored:
                for tensor in map(stored.get_slice, stored.keys()):
                    counts[tensor.get_dtype()] += math.prod(tensor.get_shape())
        except (SafetensorError, OSError) as error:
            cause = f"{type(error).__name__}: {error}"
            kind = InputError if file.exists() else _Absent
            raise kind(f"{file} is missing or damaged ({cause}); {cure}") from None
    return Weights(counts, are_here=True)


def _width(kind: str) -> float:
    bits = re.search(r"\d+", kind)
    return int(bits[0]) / 8 if bits else 1
