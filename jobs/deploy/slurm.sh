#!/usr/bin/env bash
# One run on a Ray cluster of its own. docs/deploying.md goes through it. From the checkout:
#   sbatch jobs/deploy/slurm.sh doctor
#   sbatch --nodes=2 jobs/deploy/slurm.sh questions.csv --notes notes/ --out /shared/runs/first
#SBATCH --job-name=ehrqa
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=16
#SBATCH --mem=128G
#SBATCH --time=12:00:00
set -euo pipefail

fail() {
  echo "jobs/deploy/slurm.sh: $1" >&2
  exit 1
}

# Not `ray stop`, which `ray symmetric-run` also calls: it would end your other jobs on this node.
stop_node() {
  set +e
  trap '' TERM
  jobs -p | xargs -r kill 2>/dev/null
  for pid in "${started[@]}"; do # Unlike `wait`, this has a limit.
    timeout 60 tail --pid="$pid" -s 0.1 -f /dev/null
  done
  local kept=runs/slurm-$SLURM_JOB_ID
  mkdir -p "$kept" && cp -rT "$private/ray/session_latest/logs" "$kept/$SLURMD_NODENAME" 2>/dev/null
  rm -rf "$private"
}

start_node() {
  # Ray opens its own folder to everyone, so it goes inside a closed one.
  private=$(mktemp -d "${RAY_TMPDIR:-/tmp}/ehrqa.XXXXXX")
  trap stop_node EXIT
  trap 'exit 143' TERM
  ulimit -c 0
  ulimit -n hard
  # Nodes that compile into one shared home folder trip over each other.
  export TRITON_CACHE_DIR=$private/triton VLLM_CACHE_ROOT=$private/vllm
  # Port 0 picks a free one, since the node may be shared.
  ray start --block --temp-dir="$private/ray" --num-cpus="$SLURM_CPUS_PER_TASK" \
    --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0 "$@" &
  started=("$!")
}

# It stops when its input ends. A signal to srun would kill it before it could clean up.
worker() {
  start_node --address="$RAY_ADDRESS"
  cat <&0 &
  wait -n
}

all_joined() {
  python -c 'import ray, sys
ray.init(logging_level="ERROR")
sys.exit(sum(node["Alive"] for node in ray.nodes()) < int(sys.argv[1]))' "$SLURM_JOB_NUM_NODES"
}

# Waits for a check to pass, for as long as the process that was started last is alive.
await() {
  until "$@"; do
    kill -0 $! 2>/dev/null || fail "Ray did not start; see above, and runs/slurm-$SLURM_JOB_ID"
    ((SECONDS < 600)) || fail "Ray was not up on every node after 10 minutes"
    sleep 1
  done
}

[[ ${SLURM_JOB_ID:-} && $# -gt 0 ]] || fail "use sbatch, with doctor or the arguments of ehrqa run"
[[ -x .venv/bin/ray ]] || fail "submit from the checkout, after make install ENGINE=vllm"

umask 077
export PATH=$PWD/.venv/bin:$PATH
export RAY_USAGE_STATS_ENABLED=0 VLLM_NO_USAGE_STATS=1 HF_HUB_DISABLE_TELEMETRY=1
# Leaves the rest of /dev/shm for tensor parallelism.
export RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES=8000000000
# Slurm kills a cancelled job after 30 s, which Ray would otherwise spend on draining.
export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=0
# A token for this job alone. It reaches the workers in srun's environment.
RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN

# Ray Client's port cannot be 0.
start_node --head --port=0 --include-dashboard=false \
  --ray-client-server-port=$((20000 + SLURM_JOB_ID % 10000))
await test -s "$private/ray/ray_current_cluster"
RAY_ADDRESS=$(<"$private/ray/ray_current_cluster")
export RAY_ADDRESS

if ((others = SLURM_JOB_NUM_NODES - 1)); then
  sleep infinity | srun --nodes="$others" --ntasks="$others" --exclude="$SLURMD_NODENAME" \
    --cpus-per-task="$SLURM_CPUS_PER_TASK" --export=ALL --input=all \
    bash -euc "$(declare -f stop_node start_node worker); worker" &
  started+=("$!")
  await all_joined # A run fills only the nodes that are up.
fi

if [[ $1 == doctor ]]; then
  python -m ehrqa doctor --profile cluster "${@:2}"
else
  python -m jobs.run --profile cluster "$@"
fi
