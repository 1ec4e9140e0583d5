"""Each way of doing the work. Each runs in a process of its own and returns its measurements."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

from ehrqa.answer.writing import Writer, needs_writer
from ehrqa.config import ModelSettings, Settings
from ehrqa.engines.chat_tokens import ChatTokens
from ehrqa.engines.protocol import Request
from ehrqa.evidence.voting import vote_requests
from ehrqa.pipeline.job import run_job
from ehrqa.probability import softmax
from ehrqa.records import LABELS
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.manifest import Phase
from ehrqa.runs.materials import load_materials

Result = dict[str, Any]
_LABEL_TOKENS = 3  # a label and the end of the reply; the tiny model would ramble on


def in_new_process(contender: Callable[..., Result], *arguments: Any) -> Result:
    """So that each contender starts cold, and gives back its GPU."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(contender, *arguments).result()


def ours(questions: str, run: str, settings: Settings) -> Result:
    folder = RunFolder(run)
    started = time.time()
    run_job(questions, folder, settings)
    voting = phase_result(folder, "vote", started) | {"gpus": _gpus(settings.classifier)}
    selected = max(counts.finished_ms for counts in folder.counts("select").values()) / 1000
    writing = phase_result(folder, "answer", selected) | {"gpus": _gpus(settings.writer)}
    return {"voting": voting, "writing": writing}


def phase_result(folder: RunFolder, phase: Phase, since: float) -> Result:
    """From reading the first shard to committing the last, gaps included."""
    shards = list(folder.counts(phase).values())
    if phase == "answer":
        shards = [counts for counts in shards if counts.requests]
    first = min(counts.started_ms for counts in shards) / 1000
    last = max(file.info().mtime_ns for file in folder.shard_files(phase)) / 1e9
    result = {
        name: sum(getattr(counts, name) for counts in shards)
        for name in ("cases", "sentences", "prompt_tokens", "cached_tokens", "output_tokens")
    }
    if phase == "answer":
        result["cases"] = sum(counts.need_writer for counts in folder.counts("select").values())
    return result | {"seconds": last - first, "startup_seconds": first - since}


def literal(run: str) -> Result:
    """The paper as anyone would script it."""
    from vllm import SamplingParams

    model, conversations, cases = _paper_prompts(run)
    llm, startup = _start(model)
    params = SamplingParams(n=20, temperature=1.0, max_tokens=_LABEL_TOKENS)
    started = time.perf_counter()
    outputs = llm.chat(conversations, params, use_tqdm=False)
    return _measured(outputs, cases, started, startup)


def stock(run: str) -> Result:
    """ray.data.llm keeps one sample a row, so each row is repeated."""
    import ray
    from ray.data.llm import build_processor, vLLMEngineProcessorConfig

    from ehrqa.pipeline.cluster import ray_session

    model, conversations, cases = _paper_prompts(run)
    sampling = {"temperature": 1.0, "max_tokens": _LABEL_TOKENS}
    options = {} if model.gpus else {"placement_group_config": {"bundles": [{"CPU": 2}]}}
    # Each of its stages holds a CPU, and with too few they starve each other.
    os.environ.setdefault("RAY_OVERRIDE_RESOURCES", f'{{"CPU": {max(8, os.cpu_count() or 0)}}}')
    if not model.gpus:
        os.environ["TORCH_COMPILE_DISABLE"] = "1"  # as for the other contenders
    with ray_session():
        config = vLLMEngineProcessorConfig(
            model_source=model.model, engine_kwargs=model.engine_args, concurrency=1, **options
        )
        processor = build_processor(
            config,
            preprocess=lambda row: {"messages": row["messages"], "sampling_params": sampling},
            postprocess=lambda row: {
                "prompt_tokens": row["num_input_tokens"],
                "output_tokens": row["num_generated_tokens"],
                "engine_seconds": row["time_taken_llm"],
                "finished": time.time(),
            },
        )
        rows = ray.data.from_items([{"messages": c} for c, _ in product(conversations, range(20))])
        rows.context.execution_no_progress_timeout_s = 600
        started = time.time()
        done = processor(rows).take_all()
    first = min(row["finished"] - row["engine_seconds"] for row in done)
    return {
        name: sum(int(row[name]) for row in done) for name in ("prompt_tokens", "output_tokens")
    } | {
        "cases": cases,
        "cached_tokens": None,
        "seconds": max(row["finished"] for row in done) - first,
        "startup_seconds": first - started,
    }


def voting_ceiling(run: str) -> Result:
    """Bare vLLM on our prompts. It also checks that our run stored the same probabilities."""
    folder = RunFolder(run)
    settings, cases = folder.settings, list(folder.cases("vote"))
    materials = load_materials(settings, print)
    pool = materials.example_pool()
    requests = [
        r for case in cases for r in vote_requests(case, settings, materials.templates, pool)
    ]
    result, outputs, label_ids = _bare(settings.classifier, requests, len(cases))
    stored = [sentence.probabilities or [] for case in cases for sentence in case.sentences]
    bare = [softmax([o.outputs[0].logprobs[0][i].logprob for i in label_ids]) for o in outputs]
    gaps = (
        abs(a - b) for pair in zip(stored, bare, strict=True) for a, b in zip(*pair, strict=True)
    )
    return result | {"largest_probability_gap": max(gaps)}


def writing_ceiling(run: str) -> Result:
    """Bare vLLM on our first drafts' prompts: no checks and no rewrites."""
    folder = RunFolder(run)
    settings = folder.settings
    writer = Writer(settings, load_materials(settings, print).templates)
    cases = [case for case in folder.cases("select") if needs_writer(case, settings)]
    requests = [writer.request(case, writer.first_attempt(case).prompt) for case in cases]
    return _bare(settings.writer, requests, len(cases))[0]


def _bare(
    model: ModelSettings, requests: list[Request], cases: int
) -> tuple[Result, list[Any], list[int]]:
    from ehrqa.engines.vllm import sampling_params

    llm, startup = _start(model)
    tokens = ChatTokens(llm.get_tokenizer())
    prompts = [{"prompt_token_ids": tokens.encode(("".join(r.prompt),))} for r in requests]
    params = [sampling_params(r, tokens.first_tokens(r.choices)) for r in requests]
    started = time.perf_counter()
    outputs = llm.generate(prompts, params, use_tqdm=False)
    return _measured(outputs, cases, started, startup), outputs, tokens.first_tokens(LABELS)


def _paper_prompts(run: str) -> tuple[ModelSettings, list[list[dict[str, str]]], int]:
    """Examples per case, and vLLM's own batch limits."""
    folder = RunFolder(run)
    values = folder.settings.model_dump()
    values["examples"]["shared"] = False
    for tuned in ("max_num_seqs", "max_num_batched_tokens"):
        values["classifier"]["engine_args"].pop(tuned, None)
    settings = Settings.model_validate(values)
    materials = load_materials(settings, print)
    pool, cases = materials.example_pool(), list(folder.cases("prepare"))
    conversations = [
        [{"role": "user", "content": "".join(request.prompt)}]
        for case in cases
        for request in vote_requests(case, settings, materials.templates, pool)
    ]
    return settings.classifier, conversations, len(cases)


def _start(model: ModelSettings) -> tuple[Any, float]:
    started = time.perf_counter()
    from ehrqa.engines.vllm_start import start_llm

    return start_llm(model), time.perf_counter() - started


def _measured(outputs: list[Any], cases: int, started: float, startup: float) -> Result:
    return {
        "seconds": time.perf_counter() - started,
        "startup_seconds": startup,
        "cases": cases,
        "prompt_tokens": sum(len(output.prompt_token_ids) for output in outputs),
        "cached_tokens": sum(output.num_cached_tokens or 0 for output in outputs),
        "output_tokens": sum(len(s.token_ids) for output in outputs for s in output.outputs),
    }


def _gpus(model: ModelSettings) -> int:
    return model.gpus * max(model.replicas, 1)
