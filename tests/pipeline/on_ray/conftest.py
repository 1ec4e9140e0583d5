"""A real Ray cluster on loopback: a head with no CPUs, and a node of 2 CPUs and 2 logical GPUs."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster

from tests.pipeline.on_ray.harness import STORE_BYTES, Job
from tests.support import ROOT, serving


@pytest.fixture(scope="package")
def s3_endpoint():
    with serving(["moto_server", "-H", "127.0.0.1", "-p"]) as url:
        yield url


@pytest.fixture(scope="package")
def cluster(s3_endpoint):
    temp = tempfile.mkdtemp(prefix="r")  # Short, as socket paths must be.
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "PYTHONPATH": str(ROOT),
            "RAY_TMPDIR": temp,  # Ray also leaves its address there, for any `ray.init()` to find.
            "AWS_ENDPOINT_URL": s3_endpoint,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
        }.items():
            patch.setenv(name, value)
        nodes = Cluster()
        options = {"object_store_memory": STORE_BYTES}
        nodes.add_node(num_cpus=0, include_dashboard=False, **options)
        nodes.add_node(num_cpus=2, num_gpus=2, **options)
        nodes.logs = Path(temp, "ray")
        patch.setenv("RAY_ADDRESS", nodes.address)
        ray.init(os.environ["RAY_ADDRESS"], log_to_driver=False)
        yield nodes
        ray.shutdown()
        nodes.shutdown()
    shutil.rmtree(temp, ignore_errors=True)


@pytest.fixture
def job(cluster, tmp_path):
    job = Job(tmp_path)
    yield job
    job.stop()
