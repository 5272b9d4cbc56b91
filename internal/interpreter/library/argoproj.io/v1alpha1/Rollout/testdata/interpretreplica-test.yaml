name: counts the template's needs
operation: InterpretReplica
desiredObj:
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
    template:
      spec:
        containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 250m}}}]
        nodeSelector: {disk: ssd}
        priorityClassName: high
output:
  replica: 4
  requires:
    resourceRequest: {cpu: 250m}
    nodeClaim: {nodeSelector: {disk: ssd}}
    priorityClassName: high
---
name: has one replica by default, and no needs without a template
operation: InterpretReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    selector: {matchLabels: {app: web}}
    workloadRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
output: {replica: 1, requires: {}}
