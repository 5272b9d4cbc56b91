name: has not ended without a status
operation: InterpretCompletion
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: train, namespace: shop}
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
output: {finished: false}
---
name: has not ended while it is suspended
operation: InterpretCompletion
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: train, namespace: shop}
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    conditions:
      - {type: Suspended, status: 'True', reason: SuspendedJobs, message: '', lastTransitionTime: '2026-03-01T10:00:00Z'}
output: {finished: false}
---
name: has not ended by a false condition
operation: InterpretCompletion
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: train, namespace: shop}
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    conditions:
      - {type: Failed, status: 'False', reason: Running, message: '', lastTransitionTime: '2026-03-01T10:00:00Z'}
output: {finished: false}
---
name: has succeeded
operation: InterpretCompletion
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: train, namespace: shop}
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    conditions:
      - {type: Completed, status: 'True', reason: AllJobsCompleted, message: '', lastTransitionTime: '2026-03-01T10:00:00Z'}
output: {finished: true, succeeded: true}
---
name: has failed
operation: InterpretCompletion
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: train, namespace: shop}
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    conditions:
      - {type: Failed, status: 'True', reason: FailedJobs, message: 'a job failed', lastTransitionTime: '2026-03-01T10:00:00Z'}
output: {finished: true, succeeded: false, message: a job failed}
---
name: gives the reason of a failure without a message
operation: InterpretCompletion
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: train, namespace: shop}
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
  status:
    conditions:
      - {type: Failed, status: 'True', reason: ReachedMaxRestarts, message: '', lastTransitionTime: '2026-03-01T10:00:00Z'}
output: {finished: true, succeeded: false, message: ReachedMaxRestarts}
