"""The image, the RayJob, the Slurm script and the packages of cluster.yaml, launching none."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml
from ray.autoscaler._private.command_runner import _with_interactive
from ray.scripts.scripts import start as ray_start

from ehrqa.profiles import load_settings
from jobs.run import submitted
from tests.support import ROOT, wait_until

DOCKERFILE = (ROOT / "jobs/deploy/Dockerfile").read_text().replace("\\\n", "")
IMAGE_ENV = dict(
    pair.split("=") for line in re.findall("^ENV (.*)", DOCKERFILE, re.M) for pair in line.split()
)
RAYJOB = yaml.safe_load((ROOT / "jobs/deploy/rayjob.yaml").read_text())["spec"]
CLUSTER = RAYJOB["rayClusterSpec"]
GROUPS = [CLUSTER["headGroupSpec"], *CLUSTER["workerGroupSpecs"]]
SLURM = ROOT / "jobs/deploy/slurm.sh"
LOCKED_DOWN = {
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    "VLLM_NO_USAGE_STATS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def enters_the_image(path):
    """Docker's rules, for a file that excludes everything and then allows some names."""
    lines = (ROOT / "jobs/deploy/Dockerfile.dockerignore").read_text().splitlines()
    first, *allowed = (line for line in lines if not line.startswith("#"))
    assert first == "*"
    assert all(line.startswith("!") for line in allowed)
    patterns = (
        re.escape(line[1:]).replace(r"\*\*/", "(.+/)?").replace(r"\*", "[^/]*") for line in allowed
    )
    return any(re.fullmatch(f"{pattern}(/.*)?", path) for pattern in patterns)


@pytest.mark.parametrize(
    "path",
    [
        "runs/first/manifest.json",
        "questions.csv",
        ".env",
        ".git/config",
        "slurm-1.out",
        "ehrqa/notes.parquet",
        "ehrqa/service/review.html",
        "jobs/data/notes.jsonl",
        "jobs/profiles/run/manifest.json",
        "prompts/examples/ours.xml",
        "prompts/notes/patient.txt",
    ],
)
def test_patient_data_and_secrets_stay_out_of_the_image(path):
    assert not enters_the_image(path)


def test_the_image_holds_all_that_a_run_needs(tmp_path):
    sources = [
        word for line in re.findall("^COPY (.*) ", DOCKERFILE, re.M) for word in line.split()
    ]
    files = (file for name in ("ehrqa", "jobs", "prompts") for file in (ROOT / name).rglob("*"))
    present = [str(file.relative_to(ROOT)) for file in files if file.is_file()]
    copied = [p for p in present if p.split("/")[0] in sources and enters_the_image(p)]
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    needed = [p for p in tracked if p.startswith(("ehrqa/", "prompts/", "jobs/profiles/"))]
    assert [p for p in needed if p not in copied and not p.endswith(".md")] == []

    for path in copied:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, tmp_path / path)
    check = "import ehrqa, jobs.run; print(ehrqa.__file__, jobs.run.__file__)"
    found = subprocess.check_output([sys.executable, "-c", check], cwd=tmp_path, text=True)
    assert [Path(file).parents[1] for file in found.split()] == [tmp_path, tmp_path]


def test_the_image_is_pinned_locked_down_and_can_compile():
    assert "-c constraints.txt -r pyproject.toml --extra vllm" in DOCKERFILE
    assert {"gcc", "libc6-dev", "wget"} <= set(
        re.search("apt-get install.*", DOCKERFILE)[0].split()
    )
    assert LOCKED_DOWN.items() <= IMAGE_ENV.items()
    assert not [name for name in IMAGE_ENV if "TOKEN" in name]
    assert re.search("^WORKDIR (.*)", DOCKERFILE, re.M)[1] == IMAGE_ENV["PYTHONPATH"]
    # runAsNonRoot refuses a user that is given by name.
    user = int(re.search("^USER (.*)", DOCKERFILE, re.M)[1])
    assert {g["template"]["spec"]["securityContext"]["fsGroup"] for g in GROUPS} == {user} != {0}


def test_the_rayjob_has_a_token_and_a_command_that_parses():
    assert CLUSTER["authOptions"] == {"mode": "token"}
    assert f"ray=={CLUSTER['rayVersion']}" in (ROOT / "constraints.txt").read_text().split()
    assert RAYJOB["shutdownAfterJobFinishes"]
    words = shlex.split(RAYJOB["entrypoint"])
    assert words[:3] == ["python", "-m", "jobs.run"]
    arguments = submitted.make_context("run", words[3:]).params
    assert arguments["profile"] == "cluster"
    assert arguments["out"].startswith("/data/")


@pytest.mark.parametrize("group", GROUPS, ids=["head", "worker"])
def test_every_pod_shares_the_data_and_has_shared_memory_to_spare(group):
    pod = group["template"]["spec"]
    [container] = pod["containers"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
    env = {variable["name"]: variable["value"] for variable in container["env"]}

    assert "persistentVolumeClaim" in mounted["/data"]
    assert "secret" in mounted[str(Path(env["HF_TOKEN_PATH"]).parent)]
    assert not env.keys() & {*LOCKED_DOWN, "HF_TOKEN", "RAY_AUTH_TOKEN"}
    shm = mounted["/dev/shm"]["emptyDir"]
    store = int(IMAGE_ENV["RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES"])
    assert shm["medium"] == "Memory"
    assert (int(shm["sizeLimit"].removesuffix("Gi")) << 30) - store > 4 << 30


def test_a_worker_holds_whole_models_with_no_gpu_left_over():
    limits = GROUPS[1]["template"]["spec"]["containers"][0]["resources"]["limits"]
    on_slurm = re.search(r"^#SBATCH --gres=gpu:(\d+)", SLURM.read_text(), re.M)[1]
    settings = load_settings("cluster")
    for gpus in (limits["nvidia.com/gpu"], on_slurm):
        assert int(gpus) % settings.classifier.gpus == int(gpus) % settings.writer.gpus == 0


# Stands in for ray, srun and python. Like the real srun, it passes on its input and environment.
FAKE = """
import json, os, signal, subprocess, sys
from pathlib import Path

name, arguments, node = Path(sys.argv[0]).name, sys.argv[1:], os.environ["SLURMD_NODENAME"]
options = dict(word.split("=", 1) for word in arguments if word.startswith("--") and "=" in word)
call = {"name": name, "arguments": arguments, "env": dict(os.environ), "pid": os.getpid()}
if name == "ray":
    temp = Path(options["--temp-dir"])
    call["mode"] = temp.parent.stat().st_mode & 0o777
call["joined"] = len(list(Path().glob("*.joined")))
with open("calls.jsonl", "a") as calls:
    calls.write(json.dumps(call) + "\\n")

if name == "ray":
    if node == os.environ.get("BROKEN_NODE"):
        sys.exit("no Ray here")
    (temp / "session_latest/logs").mkdir(parents=True)
    (temp / "session_latest/logs/raylet.out").touch()
    Path(f"{node}.joined").touch()
    (temp / "ray_current_cluster").write_text("127.0.0.1:4321")
    signal.pause()
elif name == "srun":
    command = arguments[arguments.index("bash") :]
    tasks = [
        subprocess.Popen(command, env=os.environ | {"SLURMD_NODENAME": f"worker{number}"})
        for number in range(int(options["--ntasks"]))
    ]
    sys.exit(max(task.wait() for task in tasks))
elif arguments[0] == "-c":
    sys.exit(call["joined"] < int(arguments[-1]))
elif os.environ.get("HANG"):
    Path("running").touch()
    signal.pause()
else:
    sys.exit(int(os.environ.get("RUN_CODE", 0)))
"""


class Allocation:
    def __init__(self, folder):
        self.folder, self.job = folder, None
        (folder / ".venv/bin").mkdir(parents=True)
        (folder / "scratch").mkdir()
        for name in ("ray", "srun", "python"):
            (folder / ".venv/bin" / name).write_text(f"#!{sys.executable} -S{FAKE}")
            (folder / ".venv/bin" / name).chmod(0o755)

    def submit(self, *arguments, nodes=1, **env):
        env |= {
            "PATH": os.defpath,
            "RAY_AUTH_MODE": "disabled",
            "RAY_TMPDIR": str(self.folder / "scratch"),
            "SLURM_JOB_ID": "7",
            "SLURM_JOB_NUM_NODES": str(nodes),
            "SLURM_CPUS_PER_TASK": "16",
            "SLURMD_NODENAME": "head",
        }
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        self.job = subprocess.Popen(
            [SLURM, *arguments],
            cwd=self.folder,
            env=env,
            start_new_session=True,
            text=True,
            stderr=subprocess.STDOUT,
            **streams,
        )
        return self

    def finish(self):
        """The exit code, once it is sure that the job left no process and no spill folder."""
        self.output = self.job.communicate(timeout=50)[0]
        assert not list((self.folder / "scratch").iterdir())
        assert not [call for call in self.calls("ray") if is_running(call["pid"])]
        return self.job.returncode

    def calls(self, *names):
        log = self.folder / "calls.jsonl"
        lines = log.read_text().splitlines() if log.exists() else []
        return [call for call in map(json.loads, lines) if call["name"] in names]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def slurm(tmp_path):
    allocation = Allocation(tmp_path)
    yield allocation
    if allocation.job and allocation.job.poll() is None:
        os.killpg(allocation.job.pid, signal.SIGKILL)


def test_slurm_runs_once_every_node_has_joined_with_one_unprinted_token(slurm):
    assert slurm.submit("my questions.csv", "--out", "/runs/a", nodes=3).finish() == 0

    run = slurm.calls("python")[-1]
    assert shlex.join(run["arguments"]) == (
        "-m jobs.run --profile cluster 'my questions.csv' --out /runs/a"
    )
    assert (run["joined"], run["env"]["RAY_ADDRESS"]) == (3, "127.0.0.1:4321")
    [srun] = slurm.calls("srun")
    assert {"--nodes=2", "--exclude=head", "--export=ALL"} <= set(srun["arguments"])

    nodes = slurm.calls("ray")
    assert [(node["arguments"][0], node["mode"]) for node in nodes] == [("start", 0o700)] * 3
    parsed = [ray_start.make_context("start", node["arguments"][1:]).params for node in nodes]
    assert [(p["head"], p["address"], p["num_cpus"]) for p in parsed] == [
        (True, None, 16),
        *[(False, "127.0.0.1:4321", 16)] * 2,
    ]
    kept = slurm.folder.glob("runs/slurm-7/*/raylet.out")
    assert sorted(log.parent.name for log in kept) == ["head", "worker0", "worker1"]

    calls = slurm.calls("ray", "srun", "python")
    assert all(LOCKED_DOWN.items() <= call["env"].items() for call in calls)
    [token] = {call["env"]["RAY_AUTH_TOKEN"] for call in calls}
    assert re.fullmatch("[0-9a-f]{64}", token)
    assert token not in slurm.output + str([call["arguments"] for call in calls])


def test_slurm_runs_the_doctor_on_one_node_and_returns_its_code(slurm):
    assert slurm.submit("doctor", RUN_CODE="2").finish() == 2
    [doctor] = slurm.calls("python", "srun")
    assert shlex.join(doctor["arguments"]) == "-m ehrqa doctor --profile cluster"


@pytest.mark.parametrize("node", ["head", "worker0"])
def test_slurm_fails_at_once_if_ray_does_not_start(slurm, node):
    assert slurm.submit("doctor", nodes=2, BROKEN_NODE=node).finish() == 1
    assert "no Ray here" in slurm.output
    assert "Ray did not start" in slurm.output
    assert not [call for call in slurm.calls("python") if call["arguments"][0] == "-m"]


def test_slurm_cleans_up_when_it_is_cancelled(slurm):
    slurm.submit("doctor", nodes=2, HANG="1")
    wait_until((slurm.folder / "running").exists, 50)
    os.killpg(slurm.job.pid, signal.SIGTERM)
    assert slurm.finish() == 128 + signal.SIGTERM


def test_slurm_explains_a_missing_argument_or_install(slurm):
    assert slurm.submit().finish() == 1
    assert "the arguments of ehrqa run" in slurm.output
    (slurm.folder / ".venv/bin/ray").unlink()
    assert slurm.submit("doctor").finish() == 1
    assert "make install" in slurm.output


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_shellcheck_finds_nothing():
    checked = subprocess.run(
        ["shellcheck", SLURM, ROOT / ".ci/run"], capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


def install_packages(home, locked="", until=0, installed=False):
    """cluster.yaml's apt step, as Ray wraps it, with one apt command locked for some seconds."""
    (home / ".bashrc").write_text(f"""
        dpkg() {{ {str(installed).lower()}; }}
        sleep() {{ SECONDS=$((SECONDS + $1)); }}
        sudo() {{ echo "$*" >> ~/calls; [[ $* != *" {locked} "* || $SECONDS -ge {until} ]]; }}
    """)
    (home / "calls").touch()
    commands = yaml.safe_load((ROOT / "cluster.yaml").read_text())["setup_commands"]
    [step] = (command for command in commands if "apt-get" in command)
    # Without --login and -i, which would read this machine's profile and want a terminal.
    [script] = shlex.split(_with_interactive(step)[-1])
    done = subprocess.run([shutil.which("bash"), "-c", script], env={"HOME": home, "PATH": home})
    return done.returncode, (home / "calls").read_text().splitlines()


@pytest.mark.parametrize("locked", ["update", "install"])
def test_a_new_node_waits_for_apt_and_gets_a_compiler(tmp_path, locked):
    code, calls = install_packages(tmp_path, locked, until=900)
    assert code == 0
    assert {"install", "gcc", "python3-dev", "python3-venv"} <= set(calls[-1].split())


@pytest.mark.parametrize("locked", ["update", "install"])
def test_the_wait_for_apt_is_bounded(tmp_path, locked):
    assert install_packages(tmp_path, locked, until=1500)[0] == 1


def test_a_node_that_has_the_packages_leaves_apt_alone(tmp_path):
    assert install_packages(tmp_path, installed=True) == (0, [])
