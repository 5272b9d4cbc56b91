name: leaves out the nodes
operation: InterpretStatus
observedObj:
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
    nodes: {report: {id: report, name: report, type: Pod}}
output:
  status:
    phase: Succeeded
    progress: 1/1
    startedAt: '2026-03-01T10:00:00Z'
    finishedAt: '2026-03-01T11:00:00Z'
    conditions: [{type: Completed, status: 'True'}]
---
name: has nothing to say at first
operation: InterpretStatus
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
output: {status: {}}
