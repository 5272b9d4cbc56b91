name: is healthy with its head and workers ready
operation: InterpretHealth
observedObj:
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
    observedGeneration: 1
output: {healthy: true}
---
name: is not healthy with a worker missing
operation: InterpretHealth
observedObj:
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
output: {healthy: false}
---
name: needs only its minimum under the autoscaler
operation: InterpretHealth
observedObj:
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
    enableInTreeAutoscaling: true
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
output: {healthy: true}
---
name: is healthy once suspended as asked
operation: InterpretHealth
observedObj:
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
    suspend: true
  status:
    conditions:
      - type: RayClusterSuspended
        status: 'True'
        reason: RayClusterSuspended
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
output: {healthy: true}
---
name: is not healthy without a status
operation: InterpretHealth
observedObj:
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
output: {healthy: false}
