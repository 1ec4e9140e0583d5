"""The cases that every contender gets, and the models that serve them."""

import json
import os
import platform
import re
import subprocess
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ehrqa.inputs.archehr import read_cases
from ehrqa.profiles import load_settings
from ehrqa.storage import Location

SENTENCES_PER_CASE = 21
_SOURCE = Path(__file__).parents[2] / "data/held-out/archehr-qa.xml"
_ROWS_PER_GROUP = 1000

_LLAMA_8B = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 128256,
    "max_position_embeddings": 8192,
    "rope_theta": 500000.0,
    "tie_word_embeddings": False,
    "torch_dtype": "bfloat16",
}
LLAMA_70B_AWQ = _LLAMA_8B | {
    "hidden_size": 8192,
    "intermediate_size": 28672,
    "num_hidden_layers": 80,
    "num_attention_heads": 64,
    "torch_dtype": "float16",
    "quantization_config": {
        "quant_method": "awq",
        "version": "gemm",
        "bits": 4,
        "group_size": 128,
        "zero_point": True,
    },
}


def write_questions(file: Path, count: int) -> None:
    """Invented cases, cut or padded to 21 sentences. Each question differs, as real ones do."""
    source = list(read_cases(Location.of(_SOURCE)))
    spare = [sentence.text for sentence in source[-1].sentences]
    rows = (
        {
            "case_id": str(number),
            "question": f"{number}. {case.question}",
            "sentences": ([s.text for s in case.sentences] + spare)[:SENTENCES_PER_CASE],
        }
        for number, case in zip(range(count), cycle(source))
    )
    schema = pa.schema(
        {"case_id": pa.string(), "question": pa.string(), "sentences": pa.list_(pa.string())}
    )
    with pq.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def model_overrides(
    hardware: str, random_weights: bool, tokenizer: str, folder: Path
) -> dict[str, Any]:
    """Settings on top of the cluster profile. One replica, since the bare contenders have one."""
    overrides: dict[str, Any] = {
        "classifier.replicas": 1,
        "writer.replicas": 1,
        "writer.tensor_parallel": 1,
    }
    tiny = load_settings("smoke").classifier
    for role, shape in (("classifier", _LLAMA_8B), ("writer", LLAMA_70B_AWQ)):
        if hardware == "cpu":
            overrides |= {f"{role}.model": tiny.model, f"{role}.device": "cpu"}
            overrides[f"{role}.engine_args"] = tiny.engine_args
        elif random_weights:
            overrides[f"{role}.model"] = write_shape(folder / role, shape, tokenizer or tiny.model)
            overrides[f"{role}.engine_args.load_format"] = "dummy"
    if hardware == "cpu" or random_weights:
        # Such a model ignores the labels and may never stop, so it gets a real answer's length.
        overrides |= {"answer.max_tokens": 100, "run.min_label_share": 0}
    return overrides


def write_shape(folder: Path, shape: dict[str, Any], tokenizer: str) -> str:
    from transformers import AutoTokenizer

    AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    (folder / "config.json").write_text(json.dumps(shape))
    return str(folder)


def describe_hardware(hardware: str = "cpu") -> str:
    if hardware == "gpu":
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        return subprocess.check_output(query, text=True).splitlines()[0]
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{os.cpu_count()} vCPU, {name[1] if name else platform.machine()}"
