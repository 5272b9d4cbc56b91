name: lets limits stand in for requests
operation: InterpretReplica
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      spec: {containers: [{name: app, image: 'app:1', resources: {limits: {memory: 1Gi}}}]}
output: {replica: 4, requires: {resourceRequest: {memory: 1Gi}}}
---
name: has one replica by default
operation: InterpretReplica
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
output: {replica: 1, requires: {}}
