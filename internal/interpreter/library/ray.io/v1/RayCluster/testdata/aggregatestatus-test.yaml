name: shows the copy
operation: AggregateStatus
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      state: ready
      desiredWorkerReplicas: 2
      readyWorkerReplicas: 2
      conditions:
        - type: HeadPodReady
          status: 'True'
          reason: HeadPodRunningAndReady
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
        - type: RayClusterProvisioned
          status: 'True'
          reason: AllPodRunningAndReadyFirstTime
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata:
      name: train
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
      workerGroupSpecs:
        - groupName: cpu
          replicas: 2
          minReplicas: 1
          maxReplicas: 5
          template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    status:
      state: ready
      desiredWorkerReplicas: 2
      readyWorkerReplicas: 2
      conditions:
        - type: HeadPodReady
          status: 'True'
          reason: HeadPodRunningAndReady
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
        - type: RayClusterProvisioned
          status: 'True'
          reason: AllPodRunningAndReadyFirstTime
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
      observedGeneration: 2
---
name: is not ready with a worker missing
operation: AggregateStatus
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Unhealthy
    status:
      state: ready
      desiredWorkerReplicas: 2
      readyWorkerReplicas: 1
      conditions:
        - type: HeadPodReady
          status: 'True'
          reason: HeadPodRunningAndReady
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
        - type: RayClusterProvisioned
          status: 'True'
          reason: AllPodRunningAndReadyFirstTime
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata:
      name: train
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
      workerGroupSpecs:
        - groupName: cpu
          replicas: 2
          minReplicas: 1
          maxReplicas: 5
          template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    status:
      desiredWorkerReplicas: 2
      readyWorkerReplicas: 1
      observedGeneration: 2
      conditions:
        - type: HeadPodReady
          status: 'True'
          reason: HeadPodRunningAndReady
          message: ''
          lastTransitionTime: '2026-03-01T10:00:00Z'
---
name: is not ready when its cluster is silent
operation: AggregateStatus
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
  status:
    state: ready
    desiredWorkerReplicas: 2
    readyWorkerReplicas: 2
    conditions:
      - type: HeadPodReady
        status: 'True'
        reason: HeadPodRunningAndReady
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
      - type: RayClusterProvisioned
        status: 'True'
        reason: AllPodRunningAndReadyFirstTime
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
statusItems: [{clusterName: a, applied: false, health: Unknown, appliedMessage: no answer}]
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata:
      name: train
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
      workerGroupSpecs:
        - groupName: cpu
          replicas: 2
          minReplicas: 1
          maxReplicas: 5
          template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    status: {observedGeneration: 2, reason: 'a: no answer'}
