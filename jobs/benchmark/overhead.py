"""What the pipeline itself costs: with an instant engine, and around the cross-encoder."""

import re
import resource
import sys
import time
from collections.abc import Sequence

from ehrqa.config import ModelSettings
from ehrqa.engines.protocol import Reply, Request
from ehrqa.outputs.export import export
from ehrqa.pipeline.job import run_job
from ehrqa.profiles import load_settings
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.summary import summarise
from jobs.benchmark.contenders import Result, phase_result

_LIKELY, _UNLIKELY = [-0.3, -2.0, -2.0], [-6.0, -6.0, -0.01]


class InstantEngine:
    """A stand-in that selects about 40% of sentences, so most cases need the writer."""

    def __init__(self, settings: ModelSettings) -> None:
        pass

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Reply:
        if request.choices:
            return Reply(logprobs=_LIKELY if request.seed % 3 == 0 else _UNLIKELY)
        return Reply(text="\n".join(re.findall(r".*\|\d+\|", request.prompt[-1])[:3]))


def whole_pipeline(questions: str, run: str) -> Result:
    """Timed from the command's start to its end, so with Ray's start-up."""
    overrides: dict[str, object] = {"check.enabled": False}
    for role in ("classifier", "writer"):
        overrides |= {f"{role}.engine": f"{__name__}:InstantEngine", f"{role}.device": "cpu"}
    folder = RunFolder(run)
    started = time.perf_counter()
    run_job(questions, folder, load_settings("cluster", overrides))
    summary = summarise(folder)
    seconds = time.perf_counter() - started
    with (folder.root / "answers.jsonl").create() as out:
        export(folder, "jsonl", out)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "cases": summary["cases"],
        "written": summary["methods"].get("written", 0),
        "seconds": seconds,
        "sentences_per_second": summary["sentences"] / seconds,
        "driver_peak_mb": peak / (1 << 20 if sys.platform == "darwin" else 1 << 10),
    }


def laptop(questions: str, run: str) -> Result:
    """From the first vote to the last answer, so with selection, quoting and the gaps between."""
    folder = RunFolder(run)
    started = time.time()
    run_job(questions, folder, load_settings("laptop"))
    votes = phase_result(folder, "vote", started)
    last = max(file.info().mtime_ns for file in folder.shard_files()) / 1e9
    return votes | {"seconds": last - started - votes["startup_seconds"]}


def bare_cross_encoder(run: str) -> Result:
    """The same model and batching, on all the pairs at once."""
    started = time.perf_counter()
    from ehrqa.engines.cross_encoder import CrossEncoder

    folder = RunFolder(run)
    model = CrossEncoder(folder.settings.classifier.model)
    pairs = [(case.asked, s.text) for case in folder.cases("prepare") for s in case.sentences]
    ready = time.perf_counter()
    model.logits(pairs)
    return {
        "sentences": len(pairs),
        "seconds": time.perf_counter() - ready,
        "startup_seconds": ready - started,
    }
