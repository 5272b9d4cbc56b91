name: keeps counts and verdict
operation: InterpretStatus
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
  status:
    observedGeneration: '2'
    phase: Degraded
    message: aborted
    replicas: 4
    abort: true
output: {status: {phase: Degraded, message: aborted, replicas: 4}}
---
name: drops the verdict on an earlier generation
operation: InterpretStatus
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
  status: {observedGeneration: '1', phase: Degraded, message: aborted, replicas: 4}
output: {status: {phase: Progressing, replicas: 4}}
