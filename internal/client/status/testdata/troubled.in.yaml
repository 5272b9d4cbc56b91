# The clock stands at 12:00:00.
clusters:
  - metadata: {name: region-a}
    spec: {region: us-west}
    status:
      lastProbeTime: "2026-01-01T11:59:55Z"
      readyNodes: 3
      observedCapacity: {cpu: "24", memory: 96Gi}
      allocatedCapacity: {cpu: 200m, memory: 256Mi}
      conditions:
        - {type: Ready, status: "False", reason: Unreachable, message: connection refused, lastTransitionTime: "2026-01-01T11:59:18Z"}
  - metadata: {name: region-b}
    spec:
      region: us-east
      taints: [{key: atoll.io/cordoned, effect: NoSchedule}, {key: team, value: ml, effect: NoSchedule}]
    status:
      healthy: true
      lastProbeTime: "2026-01-01T11:59:55Z"
      readyNodes: 3
      observedCapacity: {cpu: "24", memory: 96Gi, nvidia.com/gpu: "8", pods: "330", example.com/fpga: "0"}
      allocatedCapacity: {cpu: 23500m, memory: 48Gi, nvidia.com/gpu: "8"}
      strayCount: 60
      strays: [{apiVersion: apps/v1, kind: Deployment, namespace: shop, name: old}]
      conditions:
        - {type: Ready, status: "True", reason: Healthy, lastTransitionTime: "2026-01-01T09:00:00Z"}
  - metadata: {name: region-c}
    spec: {region: "eu\e[2J\ncentral"}
workloads:
  - metadata: {namespace: default, name: hello, generation: 1}
    spec: {replicas: 4, placementStrategy: Spread}
    status:
      observedGeneration: 1
      readyReplicas: 4
      placements: [{clusterName: region-b, replicas: 4, readyReplicas: 4}]
      conditions:
        - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-01-01T11:59:40Z"}
        - {type: Scheduled, status: "True", reason: FailedOver, message: "replicas moved from region-a (2 to 0) to region-b (2 to 4)", lastTransitionTime: "2026-01-01T10:00:00Z"}
  - metadata: {namespace: ml, name: train, generation: 2}
    spec: {replicas: 10, placementStrategy: BinPack}
    status:
      observedGeneration: 2
      readyReplicas: 8
      placements:
        - {clusterName: region-a, replicas: 2, readyReplicas: 0, staleSince: "2026-01-01T11:59:18Z"}
        - {clusterName: region-b, replicas: 8, readyReplicas: 8}
      conditions:
        - {type: Ready, status: "False", reason: ClusterSilent, message: "region-a is silent\a", lastTransitionTime: "2026-01-01T11:59:18Z"}
        - {type: Scheduled, status: "False", reason: InsufficientCapacity, message: region-b lacks 2 nvidia.com/gpu, lastTransitionTime: "2026-01-01T11:59:33Z"}
  - metadata: {namespace: shop, name: edited, generation: 3}
    spec: {replicas: 1, placementStrategy: Spread}
    status:
      observedGeneration: 2
      readyReplicas: 1
      placements: [{clusterName: region-b, replicas: 1, readyReplicas: 1}]
      conditions:
        - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-01-01T10:00:00Z"}
removals:
  - metadata: {name: one, creationTimestamp: "2026-01-01T11:59:30Z"}
    spec:
      clusterName: region-a
      target: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: gone}
