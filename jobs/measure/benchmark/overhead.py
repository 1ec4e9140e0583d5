"""What the pipeline itself costs, with an instant engine."""

import re
import resource
import sys
import time
from collections.abc import Sequence

from ehrqa.config import ModelSettings
from ehrqa.engines.protocol import Reply, Request
from ehrqa.outputs.export import Reviewed, export
from ehrqa.pipeline.job import run_job
from ehrqa.profiles import load_settings
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.status import summarise
from jobs.measure.benchmark.contenders import Result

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
        export((Reviewed(case, None, None) for case in folder.cases()), out, "jsonl", "UTC")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "cases": summary["cases"],
        "written": summary["methods"].get("written", 0),
        "seconds": seconds,
        "sentences_per_second": summary["sentences"] / seconds,
        "driver_peak_mb": peak / (1 << 20 if sys.platform == "darwin" else 1 << 10),
    }
