name: is healthy once it has succeeded
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
  status: {phase: Succeeded}
output: {healthy: true}
---
name: is not healthy while it runs
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
  status: {phase: Running}
output: {healthy: false}
---
name: is not healthy without a status
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
output: {healthy: false}
