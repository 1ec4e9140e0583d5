"""What is found out about a model before it is loaded, and when it fails to load."""

import os
import shutil

import pytest

from ehrqa.engines.checks import check_model
from ehrqa.engines.loading import load_engine
from ehrqa.engines.vllm_start import prepare_environment, root_cause
from ehrqa.errors import RunError
from ehrqa.profiles import load_settings
from jobs.measure.benchmark.contenders import in_new_process
from jobs.measure.benchmark.workload import LLAMA_70B_AWQ, write_shape
from tests.support import TINY_MODEL, free_port, needs_vllm
from tests.tiny_models import ON_A_CPU, OWN_PROCESS, write_reciter

THINKS = "{{ messages[0].content }}<think>\n"
FAULTS = {
    "unknown argument": ("writer", {"engine_args.max_len": 1}, "configuration", "max_len"),
    "bad value": ("writer", {"engine_args.gpu_memory_utilization": 9}, "engine arguments", "equal"),
    "too long": ("writer", {"engine_args.max_model_len": 99_999}, "configuration", "max_model_len"),
    "too short": ("writer", {"engine_args.max_model_len": 200}, "engine arguments", "raise"),
    "heads": ("writer", {"tensor_parallel": 3}, "engine arguments", "divisible"),
    "no template": ("classifier", {"model": "base"}, "chat template", "Instruct"),
    "misspelt": ("classifier", {"template_args.think": False}, "chat template", "args.think"),
    "thinks": ("classifier", {"template_args.chat_template": THINKS}, "chat template", "no vote"),
    "no room": ("writer", {"engine_args.chat_template": THINKS}, "chat template", "max_tokens"),
    "speculation": (
        "classifier",
        {"engine_args.speculative_config": {"method": "ngram", "num_speculative_tokens": 2}},
        "engine arguments",
        "remove classifier.engine_args.speculative_config",
    ),
}


def tiny_settings(role, model="sound", **changes):
    values = {"model": model, "engine_args": ON_A_CPU} | changes
    return load_settings("smoke", {f"{role}.{key}": value for key, value in values.items()})


def find_everything(folder):

    os.chdir(folder)
    found = {name: check_model(r, tiny_settings(r, **c)) for name, (r, c, *_) in FAULTS.items()}
    found["sound"] = check_model("classifier", tiny_settings("classifier"))
    changes = {"model": "70b", "engine_args.load_format": "dummy"}
    large = load_settings("cluster", {f"writer.{key}": value for key, value in changes.items()})
    found["70b"] = check_model("writer", large)
    return found


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    sound = write_reciter(folder / "sound")
    os.truncate(shutil.copytree(sound, folder / "truncated") / "model.safetensors", 1 << 20)
    (shutil.copytree(sound, folder / "base") / "chat_template.jinja").unlink()
    write_shape(folder / "70b", LLAMA_70B_AWQ, TINY_MODEL)
    return folder


@pytest.fixture(scope="module")
def found(models):
    return in_new_process(find_everything, models)


@pytest.mark.slow
@needs_vllm
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_without_the_weights(found, fault):
    _, _, check, words = FAULTS[fault]
    [failure] = (finding for finding in found[fault] if finding.failed)
    assert (failure.check, words in failure.detail) == (check, True), failure


@pytest.mark.slow
@needs_vllm
def test_vllm_accepts_a_sound_model_and_the_shape_of_the_default_writer(found):
    assert {finding.outcome for finding in found["sound"] + found["70b"]} == {"ok"}


def load_in_own_process(model, tensor_parallel):
    os.environ.update(OWN_PROCESS, VLLM_WORKER_MULTIPROC_METHOD="fork")
    try:
        load_engine(tiny_settings("writer", str(model), tensor_parallel=tensor_parallel).writer)
    except RunError as error:
        return str(error)


@pytest.mark.slow
@needs_vllm
def test_an_engine_process_that_fails_to_start_shows_its_root_cause(models):
    message = in_new_process(load_in_own_process, models / "truncated", 2)
    assert "SafetensorError" in message
    assert "root cause" not in message


def test_the_root_cause_is_neither_a_warning_nor_a_wrapper():
    log = [
        "(EngineCore pid=1) WARNING 01-01 [a.py:1] ImportError: harmless",
        "(Worker pid=2) ERROR 01-01 [b.py:2]     raise ValueError(reason)",
        "(Worker pid=2) ERROR 01-01 [b.py:2] torch.OutOfMemoryError: CUDA out of memory.",
        "(Worker pid=3) ERROR 01-01 [b.py:2] torch.OutOfMemoryError: CUDA out of memory.",
        "(EngineCore pid=1) Exception: WorkerProc initialization failed. See the root cause.",
    ]
    assert root_cause(log) == "torch.OutOfMemoryError: CUDA out of memory."
    assert "lack of memory" in root_cause(log[:2])


def test_nothing_asks_for_nvcc_unless_the_user_does(monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": "", "VLLM_USE_DEEP_GEMM": "1"})
    prepare_environment(load_settings("cluster").writer)
    names = ("USE_FLASHINFER_SAMPLER", "ALLREDUCE_USE_FLASHINFER", "USE_DEEP_GEMM")
    assert [os.environ[f"VLLM_{name}"] for name in names] == ["0", "0", "1"]
    assert "VLLM_ENABLE_V1_MULTIPROCESSING" not in os.environ


def test_a_writer_whose_server_is_not_there_is_found_out():
    server = {"engine": "openai", "base_url": f"http://127.0.0.1:{free_port()}/v1", "retries": 0}
    [finding] = check_model("writer", load_settings("paper", {"writer": server}))
    assert finding.failed
    assert "no server answers" in finding.detail
