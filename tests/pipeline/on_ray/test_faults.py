import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pipeline.on_ray.harness import STORE_BYTES, corpus

pytestmark = pytest.mark.slow


def test_actors_share_one_file_and_outlive_a_killed_actor_and_node(job, cluster):
    job.write(corpus(64))
    job.switch("hold-all-classifier")
    doomed = cluster.add_node(num_cpus=2, num_gpus=2, object_store_memory=STORE_BYTES)
    with ThreadPoolExecutor(1) as background:
        running = background.submit(job.run, classifier__replicas=0)
        try:
            job.wait_for("held", pids=4)  # One actor per GPU, and each has work.
            actors = job.events("start")
            os.kill(next(a["pid"] for a in actors if a["node"] != doomed.node_id), signal.SIGKILL)
        finally:
            cluster.remove_node(doomed, allow_graceful=False)
            job.switch("hold-all-classifier", on=False)
        running.result()

    assert sorted(len(actor["gpus"]) for actor in actors) == [1, 1, 1, 1]
    rows = job.export()
    assert [row["case_id"] for row in rows] == list(corpus(64))
    assert {row["status"] for row in rows} == {"answered"}


def test_a_dead_engine_is_replaced_a_bounded_number_of_times(job):
    job.write(corpus(1))
    job.switch("die-always")
    assert "kept dying" in job.run(code=1, run__max_restarts=1).stderr
    assert len(job.events("start")) == 2

    job.switch("die-always", on=False)
    job.switch("die-once")
    job.run(answer__word_limit=200)
    assert len(job.events("start")) == 4
    assert job.status()["answered"] == 1


def test_a_model_that_does_not_load_says_why(job):
    job.write(corpus(1))
    job.switch("no-memory")
    assert "did not load: MemoryError: the weights do not fit" in job.run(code=1).stderr
    assert len(job.events("start")) == 1


def test_the_writer_waits_for_a_node_that_holds_all_its_gpus(job, cluster):
    job.write(corpus(1))
    small = cluster.add_node(num_cpus=1, num_gpus=1, object_store_memory=STORE_BYTES)
    try:  # Three GPUs in all, but not on one node.
        refused = job.run(code=1, writer__tensor_parallel=3, run__wait_seconds=5).stderr
    finally:
        cluster.remove_node(small)
    assert "Waiting for 3 GPUs on one node for the answer phase" in refused
    assert "gave up after 5 s" in refused
    assert not job.seeds()

    # As with an autoscaler, the node comes only once the job is waiting.
    driver = job.start(writer__tensor_parallel=3)
    assert any("Waiting for 3 GPUs" in line for line in driver.stdout)
    large = cluster.add_node(num_cpus=1, num_gpus=3, object_store_memory=STORE_BYTES)
    try:
        assert driver.wait(300) == 0
    finally:
        cluster.remove_node(large)
    [writer] = job.events("start", "writer")
    assert (writer["node"], len(writer["gpus"])) == (large.node_id, 3)
