import errno
import os
import signal
import subprocess
import sys

import pytest

from tests.pipeline.on_ray.harness import MARKER, Job, corpus
from tests.support import ROOT, wait_until

pytestmark = pytest.mark.slow
CASES = corpus(32, c20="KEY HOLD.")  # 16 shards of 2


@pytest.fixture(scope="module")
def undisturbed(cluster, tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("undisturbed"))
    job.write(CASES)
    job.run(run__shard_size=1)  # Nor does sharding change an answer.
    return job.export()


def finished(job, phase):
    return len(list(job.out.glob(f"{phase}/*/*.parquet")))


def killed_while_writing(job, phase):
    """Run a driver that is killed when a file of this phase is whole but not yet in place."""
    script = f"""
import os, sys
from ehrqa.cli import main
from ehrqa.storage import Location
def write(self, data, original=Location.write):
    if "/{phase}/" in self.path and self.name == "000005.parquet":
        with self.create() as file:
            file.write(data)
            file.flush()
            os.kill(os.getpid(), 9)
    original(self, data)
Location.write = write
main(sys.argv[1:])
"""
    return subprocess.run([sys.executable, "-c", script, *map(str, job.arguments())], cwd=ROOT)


def test_a_driver_killed_in_each_phase_in_turn_still_gives_the_same_answers(job, undisturbed):
    job.write(CASES)
    assert killed_while_writing(job, "prepare").returncode == -signal.SIGKILL
    assert finished(job, "prepare") == 5
    assert len(list(job.out.rglob(".*.partial"))) == 1

    job.switch("hold-classifier")
    driver = job.start()
    job.wait_for("held")
    wait_until(lambda: finished(job, "vote") == 15)
    assert job.status()["state"] == "running"
    assert "another run is using" in job.run(code=2).stderr
    driver.kill()
    driver.wait()
    assert job.status()["state"] == "stopped"
    assert not list(job.out.rglob(".*.partial"))

    job.switch("hold-writer")
    driver = job.start(classifier__replicas=2)
    job.wait_for("held", pids=2)
    job.switch("hold-classifier", on=False)
    wait_until(lambda: finished(job, "select") > 0)
    driver.kill()
    driver.wait()

    driver = job.start()
    job.wait_for("held", "writer")
    wait_until(lambda: finished(job, "answer") == 15)
    driver.send_signal(signal.SIGINT)
    printed = driver.communicate(timeout=120)[0]
    assert driver.returncode == 1
    assert "Traceback" not in printed
    assert MARKER not in printed
    assert job.status()["error"] == "interrupted"

    driver = job.start()
    job.wait_for("held", "writer", pids=2)
    driver.kill()
    driver.wait()

    wait_until(lambda: not any(is_alive(start["pid"]) for start in job.events("start", "writer")))
    job.switch("hold-writer", on=False)
    job.run()
    assert job.export() == undisturbed
    assert len(job.seeds()) == 32 * 4 + 1
    assert len(job.seeds("writer")) == 32


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_full_disk_stops_the_run_and_it_resumes(job, undisturbed):
    job.write(CASES)
    job.out.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=400k", "tmpfs", job.out]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        assert os.strerror(errno.ENOSPC) in job.run(code=1).stderr
        assert 0 < finished(job, "vote") < 16
        subprocess.run(["mount", "-o", "remount,size=20m", job.out], check=True)
        job.run()
        assert job.export() == undisturbed
    finally:
        subprocess.run(["umount", "--lazy", job.out], check=True)
