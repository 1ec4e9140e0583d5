# A Ray cluster on AWS for the paper and cluster profiles. docs/deploying.md goes through it.
# Replace each REPLACE_ME with an output of the stack in jobs/deploy/aws.yaml, or with your own id.
cluster_name: ehrqa
auth_mode: token
max_workers: 8
idle_timeout_minutes: 10

provider:
  type: aws
  region: us-west-2
  use_internal_ips: true     # Reach the head over your VPN or from a host in the VPC.
  cache_stopped_nodes: false # A stopped node's disk could keep patient data.

auth:
  ssh_user: ubuntu

head_node_type: head

available_node_types:
  head:
    resources: {CPU: 0} # The driver runs here, and nothing else.
    node_config: &node
      InstanceType: m7i.2xlarge
      # AWS's Deep Learning Base OSS Nvidia Driver GPU AMI (Ubuntu 24.04). Ray's default is too old.
      ImageId: ami-REPLACE_ME
      SubnetIds: [subnet-REPLACE_ME]
      # With a group of our own, Ray does not make one that opens SSH to the world.
      SecurityGroupIds: [sg-REPLACE_ME]
      IamInstanceProfile: {Name: ehrqa-head}
      MetadataOptions: {HttpTokens: required}
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 300, VolumeType: gp3, Encrypted: true, DeleteOnTermination: true}

  cpu_worker:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 16}
    node_config:
      <<: *node
      InstanceType: m7i.4xlarge
      IamInstanceProfile: {Name: ehrqa-worker}

  gpu_worker: # 4 L40S of 48 GB: four classifiers, or two writers of two GPUs each.
    min_workers: 0
    max_workers: 4
    resources: {CPU: 48, GPU: 4}
    node_config:
      <<: *node
      InstanceType: g6e.12xlarge
      IamInstanceProfile: {Name: ehrqa-worker}
      # InstanceMarketOptions: {MarketType: spot}

file_mounts:
  ~/ehrqa/pyproject.toml: pyproject.toml
  ~/ehrqa/constraints.txt: constraints.txt
  # As `hf auth login` leaves it. A file keeps the token out of job records and logs.
  ~/.cache/huggingface/token: ~/.cache/huggingface/token

# Dependencies only: each job brings the code in its --working-dir.
setup_commands:
  # Triton needs a compiler and Python.h. unattended-upgrades holds apt's locks on a new node, and
  # `apt-get update` never waits for its lock, so both commands are retried for 20 minutes.
  - |
    packages='gcc g++ python3-dev python3-venv'
    dpkg -s $packages >/dev/null 2>&1 || until sudo apt-get update -qq &&
      sudo DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 install -y -qq $packages
    do
      [ $SECONDS -lt 1200 ] || exit 1
      sleep 10
    done
  - test -x ~/venv/bin/pip || python3 -m venv ~/venv
  - grep -q venv/bin ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH RAY_USAGE_STATS_ENABLED=0 VLLM_NO_USAGE_STATS=1 HF_HUB_DISABLE_TELEMETRY=1' >> ~/.bashrc
  - ~/venv/bin/pip install -q uv
  - cd ~/ehrqa && ~/venv/bin/uv pip install -q --python ~/venv --compile-bytecode -c constraints.txt -r pyproject.toml --extra vllm boto3
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
