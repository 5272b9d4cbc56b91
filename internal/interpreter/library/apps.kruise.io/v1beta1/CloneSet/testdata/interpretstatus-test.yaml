name: keeps counts and conditions
operation: InterpretStatus
observedObj:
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 2
    updatedReadyReplicas: 2
    updatedAvailableReplicas: 2
    expectedUpdatedReplicas: 4
    observedGeneration: 2
    collisionCount: 0
    conditions:
      - type: Progressing
        status: 'False'
        reason: ProgressDeadlineExceeded
        message: timed out
        lastTransitionTime: '2026-03-01T10:00:00Z'
        lastUpdateTime: '2026-03-01T10:00:00Z'
output:
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 2
    updatedReadyReplicas: 2
    updatedAvailableReplicas: 2
    expectedUpdatedReplicas: 4
    conditions:
      - type: Progressing
        status: 'False'
        reason: ProgressDeadlineExceeded
        message: timed out
        lastTransitionTime: '2026-03-01T10:00:00Z'
        lastUpdateTime: '2026-03-01T10:00:00Z'
---
name: drops the verdict on an earlier generation
operation: InterpretStatus
observedObj:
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 2
    updatedReadyReplicas: 2
    updatedAvailableReplicas: 2
    expectedUpdatedReplicas: 4
    observedGeneration: 1
    conditions:
      - type: Progressing
        status: 'False'
        reason: ProgressDeadlineExceeded
        message: timed out
        lastTransitionTime: '2026-03-01T10:00:00Z'
        lastUpdateTime: '2026-03-01T10:00:00Z'
output:
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 2
    updatedReadyReplicas: 2
    updatedAvailableReplicas: 2
    expectedUpdatedReplicas: 4
