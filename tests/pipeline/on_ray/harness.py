"""Runs the real job, with the stand-in engine, on the test cluster."""

import json
import signal
import subprocess
import sys

import tomli_w

from tests.support import ROOT, ehrqa, read_rows, wait_until, write_xml

STORE_BYTES = 100 << 20
MARKER = "zqxmarker"  # in every note and question, and never in a log


def sentences(number, *extra):
    """Four sentences, of which the selected ones are over 75 words."""
    filler = f" {MARKER}" * 45
    return [f"KEY one{filler}.", f"KEY two{filler}.", f"MAYBE {number}.", "Nothing.", *extra]


def corpus(count, **extra):
    """`extra` adds a sentence to a case: c3="HOLD"."""
    names = (f"c{number}" for number in range(count))
    return {name: sentences(name, *filter(None, [extra.get(name)])) for name in names}


def _hear_ctrl_c():
    """A test suite in a shell's background would pass on its deafness."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Job:
    def __init__(self, folder):
        self.folder = folder
        self.input, self.out = folder / "cases.xml", folder / "run"
        self.profile = folder / "profile.toml"
        self._drivers = []
        model = {"engine": "tests.standin:StandIn", "engine_args": {"control": str(folder)}}
        profile = {
            "classifier": model | {"model": "classifier", "replicas": 1},
            "writer": model | {"model": "writer", "tensor_parallel": 2, "replicas": 1},
            "vote": {"method": "one-pass"},
        }
        self.profile.write_text(tomli_w.dumps(profile))

    def write(self, cases):
        write_xml(self.input, cases, question=f"Why {MARKER}?")

    def arguments(self, *more, **settings):
        sets = [f"--set={key.replace('__', '.')}={value}" for key, value in settings.items()]
        return ["run", self.input, "--out", self.out, "--profile", self.profile, *sets, *more]

    def run(self, *more, code=0, **settings):
        outcome = ehrqa(*self.arguments(*more, **settings))
        assert outcome.code == code, outcome.stderr
        assert MARKER not in outcome.stdout + outcome.stderr
        return outcome

    def start(self, *more, **settings):
        """A driver of its own, which can be killed."""
        command = [sys.executable, "-m", "ehrqa", *map(str, self.arguments(*more, **settings))]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self._drivers.append(subprocess.Popen(command, cwd=ROOT, preexec_fn=_hear_ctrl_c, **output))
        return self._drivers[-1]

    def stop(self):
        for driver in self._drivers:
            driver.kill()
            driver.communicate()

    def switch(self, fault, on=True):
        (self.folder / fault).touch() if on else (self.folder / fault).unlink()

    def events(self, event, role="classifier"):
        log = self.folder / "log.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [e for e in map(json.loads, lines) if (e["event"], e["role"]) == (event, role)]

    def wait_for(self, event, role="classifier", pids=1):
        wait_until(lambda: len({e["pid"] for e in self.events(event, role)}) >= pids)

    def seeds(self, role="classifier"):
        """One for each request that an engine answered."""
        return [seed for event in self.events("requests", role) for seed in event["seeds"]]

    def status(self):
        outcome = ehrqa("status", self.out, "--json")
        return json.loads(outcome.stdout) if outcome.code == 0 else None

    def export(self):
        """The rows, without the id that each run folder has to itself."""
        outcome = ehrqa("export", self.out, "-o", self.folder / "answers.jsonl")
        assert outcome.code == 0, outcome.stderr
        return [row | {"run_id": None} for row in read_rows(self.folder / "answers.jsonl")]
