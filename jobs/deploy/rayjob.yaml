# One run on Kubernetes, with KubeRay 1.6 or later. docs/deploying.md goes through it.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ehrqa
spec:
  # The first time, use: python -m ehrqa doctor --profile cluster
  entrypoint: >-
    python -m jobs.run /data/questions.parquet --notes /data/notes
    --profile cluster --out /data/runs/first
  shutdownAfterJobFinishes: true # Frees the GPUs, and deletes Ray's spill folders.
  rayClusterSpec:
    rayVersion: "2.61.0" # As in constraints.txt. KubeRay refuses authOptions without it.
    authOptions: {mode: token} # KubeRay makes the token, and gives it to every pod.

    headGroupSpec:
      rayStartParams: {num-cpus: "0"} # The driver runs here, and nothing else.
      template:
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false # A service named vllm would set VLLM_PORT.
          securityContext: &user
            runAsNonRoot: true
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
          containers:
            - name: ray-head
              image: &image REPLACE_ME # Built from jobs/deploy/Dockerfile.
              resources:
                limits: {cpu: "4", memory: 16Gi}
              env: &env
                - {name: HF_HOME, value: /data/huggingface} # One download for all pods and runs.
                - {name: HF_TOKEN_PATH, value: /secrets/huggingface/token}
              volumeMounts: &mounts
                - {name: data, mountPath: /data}
                - {name: huggingface, mountPath: /secrets/huggingface, readOnly: true}
                - {name: shm, mountPath: /dev/shm}
          volumes: &volumes
            - name: data
              persistentVolumeClaim: {claimName: ehrqa} # It must be ReadWriteMany.
            - name: huggingface
              secret: {secretName: huggingface, optional: true}
            - name: shm
              emptyDir: {medium: Memory, sizeLimit: 16Gi}

    workerGroupSpecs:
      - groupName: gpu
        replicas: 1 # The job starts once all are ready, and fills them.
        rayStartParams: {}
        template:
          spec:
            automountServiceAccountToken: false
            enableServiceLinks: false
            securityContext: *user
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray-worker
                image: *image
                resources: # With 48 GB each: four classifiers, or two writers.
                  limits: {cpu: "16", memory: 128Gi, nvidia.com/gpu: "4"}
                env: *env
                volumeMounts: *mounts
            volumes: *volumes
