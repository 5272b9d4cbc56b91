name: is healthy once it has completed
operation: InterpretHealth
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    restarts: 0
    terminalState: Completed
    replicatedJobsStatus: [{name: workers, active: 0, ready: 0, succeeded: 1, failed: 0, suspended: 0}]
    conditions:
      - type: Completed
        status: 'True'
        reason: AllJobsCompleted
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
output: {healthy: true}
---
name: is not healthy when it has failed
operation: InterpretHealth
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    restarts: 3
    terminalState: Failed
    replicatedJobsStatus: [{name: workers, active: 0, ready: 0, succeeded: 0, failed: 1, suspended: 0}]
    conditions:
      - type: Failed
        status: 'True'
        reason: ReachedMaxRestarts
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
output: {healthy: false}
---
name: is not healthy while it runs
operation: InterpretHealth
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    restarts: 0
    replicatedJobsStatus: [{name: workers, active: 1, ready: 1, succeeded: 0, failed: 0, suspended: 0}]
output: {healthy: false}
