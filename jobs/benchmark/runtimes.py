"""The encoder under other runtimes: python -m jobs.benchmark.runtimes

It needs `onnx`, `onnxruntime` and `openvino`, which ehrqa does not install.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import click
import numpy as np
import torch
from transformers import AutoTokenizer, BertModel

from ehrqa.engines.packed import token_states
from ehrqa.profiles import load_settings
from jobs.benchmark.charts import HELD_OUT
from jobs.inboxes import read_inbox

_SENTENCES, _BATCH, _ROUNDS = 512, 32, 3
Texts = list[list[int]]  # token ids
Runtime = Callable[[Texts], list[np.ndarray]]


class _States(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> Any:
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state


def _padded(run: Callable[[dict[str, np.ndarray]], Any], texts: Texts) -> list[np.ndarray]:
    longest = max(map(len, texts))
    ids = np.array([text + [0] * (longest - len(text)) for text in texts])
    states = np.asarray(run({"ids": ids, "mask": (ids > 0).astype(np.int64)}))
    return [rows[: len(text)] for rows, text in zip(states, texts, strict=True)]


def _runtimes(name: str, folder: str) -> Iterator[tuple[str, Runtime]]:
    import onnxruntime
    import openvino
    from onnxruntime.quantization import quantize_dynamic

    model = BertModel.from_pretrained(name, attn_implementation="eager").requires_grad_(False)
    yield "ours", partial(token_states, model)
    small = torch.ao.quantization.quantize_dynamic(_States(model), {torch.nn.Linear})
    yield "torch, int8", partial(_padded, lambda own: small(*map(torch.tensor, own.values())))

    files = {"32 bits": f"{folder}/full.onnx", "int8": f"{folder}/int8.onnx"}
    example = torch.tensor([[1, 2, 3], [1, 2, 0]]), torch.tensor([[1, 1, 1], [1, 1, 0]])
    axes = {part: {0: "texts", 1: "tokens"} for part in ("ids", "mask")}
    names: dict[str, Any] = {"input_names": list(axes), "dynamic_axes": axes, "dynamo": False}
    torch.onnx.export(_States(model).eval(), example, files["32 bits"], **names)
    quantize_dynamic(files["32 bits"], files["int8"], per_channel=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for kind, file in files.items():
        run = partial(onnxruntime.InferenceSession(file, options).run, None)
        yield f"ONNX Runtime, {kind}", partial(_padded, partial(_first, run))
    compiled = openvino.compile_model(files["32 bits"], "CPU", {"INFERENCE_NUM_THREADS": 1})
    precision = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    yield f"OpenVINO, {precision}", partial(_padded, partial(_first, compiled))


def _first(run: Callable[[Any], Any], inputs: dict[str, np.ndarray]) -> Any:
    return run(inputs)[0]


def _vectors(runtime: Runtime, texts: Texts, batch: int) -> tuple[np.ndarray, float]:
    started = time.perf_counter()
    states = [one for at in range(0, len(texts), batch) for one in runtime(texts[at : at + batch])]
    seconds, means = time.perf_counter() - started, np.array([one.mean(0) for one in states])
    return means / np.linalg.norm(means, axis=1, keepdims=True), seconds


def main() -> None:
    torch.set_num_threads(1)
    settings = load_settings("laptop")
    lines = dict.fromkeys(
        s.headed_line for c in read_inbox(HELD_OUT, settings) for s in c.sentences
    )
    tokenizer = AutoTokenizer.from_pretrained(settings.encoder.model)
    texts, ours = sorted(tokenizer(list(lines)[:_SENTENCES])["input_ids"], key=len), None
    with tempfile.TemporaryDirectory() as folder:
        for name, runtime in _runtimes(settings.encoder.model, folder):
            rounds = [_vectors(runtime, texts, _BATCH) for _ in range(_ROUNDS)]
            together, (alone, slow) = rounds[0][0], _vectors(runtime, texts, 1)
            ours = together if ours is None else ours
            fast = median(seconds for _, seconds in rounds)
            click.echo(
                f"{name}: {fast:.2f} s in batches, {slow:.2f} s "
                f"one by one; least cosine to ours {(together * ours).sum(1).min():.4f}; "
                f"the batch moves a value by {abs(together - alone).max():.1g}"
            )


if __name__ == "__main__":
    main()
