name: shows the copy
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      phase: Succeeded
      progress: 1/1
      startedAt: '2026-03-01T10:00:00Z'
      finishedAt: '2026-03-01T11:00:00Z'
      conditions: [{type: Completed, status: 'True'}]
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata:
      name: report
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
    status:
      phase: Succeeded
      progress: 1/1
      startedAt: '2026-03-01T10:00:00Z'
      finishedAt: '2026-03-01T11:00:00Z'
      conditions: [{type: Completed, status: 'True'}]
---
name: shows a failure
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
statusItems:
  - clusterName: a
    applied: true
    health: Unhealthy
    status:
      phase: Failed
      message: exit code 1
      startedAt: '2026-03-01T10:00:00Z'
      finishedAt: '2026-03-01T11:00:00Z'
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata:
      name: report
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
    status:
      phase: Failed
      message: exit code 1
      startedAt: '2026-03-01T10:00:00Z'
      finishedAt: '2026-03-01T11:00:00Z'
---
name: does not take the end of an earlier revision for its own
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
statusItems:
  - clusterName: a
    applied: false
    health: Healthy
    appliedMessage: not yet updated
    status:
      phase: Succeeded
      progress: 1/1
      startedAt: '2026-03-01T10:00:00Z'
      finishedAt: '2026-03-01T11:00:00Z'
      conditions: [{type: Completed, status: 'True'}]
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata:
      name: report
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
    status:
      phase: Running
      progress: 1/1
      startedAt: '2026-03-01T10:00:00Z'
      message: 'a: not yet updated'
---
name: waits without a copy
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
statusItems: []
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata:
      name: report
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
    status: {phase: Pending}
