# From the checkout: docker build -f jobs/deploy/Dockerfile -t ehrqa .
# CUDA comes with torch's wheels, and the driver from the host.
FROM python:3.11-slim-bookworm

# Triton compiles when a model starts; Python.h is already here. Older KubeRay probes with wget.
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends gcc g++ libc6-dev wget \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY pyproject.toml constraints.txt ./
# Not in a virtual environment: KubeRay may start a login shell, which resets PATH.
RUN pip install --no-cache-dir uv==0.13.15 \
    && uv pip install --system --no-cache --compile-bytecode -c constraints.txt -r pyproject.toml --extra vllm

# Anyone may write to the home folder, so that `docker run --user` works.
RUN useradd --uid 1000 --create-home ehrqa && chmod 1777 /home/ehrqa
COPY --chown=1000 ehrqa ehrqa
COPY --chown=1000 prompts prompts
COPY --chown=1000 jobs jobs
USER 1000

ENV HOME=/home/ehrqa USER=ehrqa PYTHONPATH=/app
ENV RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 VLLM_NO_USAGE_STATS=1 HF_HUB_DISABLE_TELEMETRY=1
# Leaves the rest of /dev/shm for tensor parallelism.
ENV RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES=8000000000
# GKE mounts the driver here, and does not tell the linker.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64

CMD ["python", "-m", "ehrqa", "doctor", "--profile", "cluster"]
