name: shows the copy
operation: AggregateStatus
desiredObj:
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
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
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
output:
  aggregatedStatus:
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
---
name: shows a failure
operation: AggregateStatus
desiredObj:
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
statusItems:
  - clusterName: a
    applied: true
    health: Unhealthy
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
output:
  aggregatedStatus:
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
---
name: does not take the end of an earlier revision for its own
operation: AggregateStatus
desiredObj:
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
statusItems:
  - clusterName: a
    applied: false
    health: Healthy
    appliedMessage: not yet updated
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
output:
  aggregatedStatus:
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
      replicatedJobsStatus: [{name: workers, active: 0, ready: 0, succeeded: 1, failed: 0, suspended: 0}]
---
name: waits without a copy
operation: AggregateStatus
desiredObj:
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
statusItems: []
output:
  aggregatedStatus:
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
    status: {restarts: 0}
