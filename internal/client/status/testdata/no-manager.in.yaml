namespace: default
clusters:
  - metadata: {name: home}
    spec: {region: us-west}
    status:
      healthy: true
      hub: true
      lastProbeTime: "2026-01-01T11:50:00Z"
      readyNodes: 1
      observedCapacity: {cpu: "8", memory: 32Gi}
      conditions:
        - {type: Ready, status: "True", reason: Healthy, lastTransitionTime: "2026-01-01T09:00:00Z"}
workloads:
  - metadata: {namespace: default, name: leaving, generation: 2, deletionTimestamp: "2026-01-01T11:55:00Z"}
    spec: {replicas: 1, placementStrategy: Spread}
