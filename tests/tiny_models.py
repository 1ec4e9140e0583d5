"""Two-layer Llamas that real vLLM starts in seconds."""

import json
import shutil
from itertools import pairwise

from tests.support import TINY_MODEL

ON_A_CPU = {
    "dtype": "float32",
    "enforce_eager": True,
    "max_model_len": 4096,
    "kv_cache_memory_bytes": 1 << 27,
    "gpu_memory_utilization": 0.1,
}
OWN_PROCESS = {
    "VLLM_ENABLE_V1_MULTIPROCESSING": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "OMP_NUM_THREADS": "1",
    "TORCH_COMPILE_DISABLE": "1",
}


def write_reciter(folder, text="Paris", **config_changes):
    """Its reply is always `text`, as each of those tokens points to the next."""
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(TINY_MODEL)
    chain = [*tokenizer.encode("\n"), *tokenizer.encode(text), tokenizer.eos_token_id]
    assert len(set(chain)) == len(chain)
    torch.manual_seed(0)
    shape = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2}
    shape |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 8192}
    model = LlamaForCausalLM(
        LlamaConfig(vocab_size=len(tokenizer), eos_token_id=chain[-1], **shape)
    )
    with torch.no_grad():
        embeddings = model.model.embed_tokens.weight.normal_()
        for token, following in pairwise(chain):
            model.lm_head.weight[following] = embeddings[token] / 4
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    change_json(folder / "config.json", **config_changes)
    return folder


def change_json(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def fetch_into(folder, model):
    """As `hf download MODEL --local-dir FOLDER` does."""
    from huggingface_hub import hf_hub_download
    from transformers import AutoTokenizer

    # File by file, as a mirror may not list a model's files.
    folder /= model.partition("/")[2]
    AutoTokenizer.from_pretrained(model).save_pretrained(folder)
    for name in ("config.json", "model.safetensors"):
        shutil.copy(hf_hub_download(model, name), folder / name)
    return folder
