name: leaves out addresses
operation: InterpretStatus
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
    head: {podName: train-head}
    endpoints: {dashboard: '8265'}
    lastUpdateTime: '2026-03-01T11:00:00Z'
output:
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
