name: adds up healthy copies
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      replicas: 2
      readyReplicas: 2
      availableReplicas: 2
      updatedReplicas: 2
      updatedReadyReplicas: 2
      updatedAvailableReplicas: 2
      expectedUpdatedReplicas: 2
      labelSelector: app=web
      updateRevision: web-1
  - clusterName: b
    applied: true
    health: Healthy
    status:
      replicas: 2
      readyReplicas: 2
      availableReplicas: 2
      updatedReplicas: 2
      updatedReadyReplicas: 2
      updatedAvailableReplicas: 2
      expectedUpdatedReplicas: 2
      labelSelector: app=web
      updateRevision: web-1
output:
  aggregatedStatus:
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
      updatedReplicas: 4
      updatedReadyReplicas: 4
      updatedAvailableReplicas: 4
      expectedUpdatedReplicas: 4
      observedGeneration: 2
      labelSelector: app=web
      updateRevision: web-1
      conditions:
        - type: Progressing
          status: 'True'
          reason: CloneSetAvailable
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
---
name: has not observed a generation that a copy lacks
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      replicas: 2
      readyReplicas: 2
      availableReplicas: 2
      updatedReplicas: 2
      updatedReadyReplicas: 2
      updatedAvailableReplicas: 2
      expectedUpdatedReplicas: 2
      labelSelector: app=web
      updateRevision: web-1
  - clusterName: b
    applied: false
    health: Healthy
    appliedMessage: not yet updated
    status:
      replicas: 2
      readyReplicas: 2
      availableReplicas: 2
      updatedReplicas: 2
      updatedReadyReplicas: 2
      updatedAvailableReplicas: 2
      expectedUpdatedReplicas: 2
      labelSelector: app=web
      updateRevision: web-0
output:
  aggregatedStatus:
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
      labelSelector: app=web
      conditions:
        - type: Progressing
          status: 'True'
          reason: CloneSetUpdated
          message: 'b: not yet updated'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
---
name: shows a missed deadline
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      replicas: 2
      readyReplicas: 2
      availableReplicas: 2
      updatedReplicas: 2
      updatedReadyReplicas: 2
      updatedAvailableReplicas: 2
      expectedUpdatedReplicas: 2
  - clusterName: b
    applied: true
    health: Unhealthy
    status:
      replicas: 2
      readyReplicas: 1
      availableReplicas: 1
      updatedReplicas: 0
      updatedReadyReplicas: 0
      updatedAvailableReplicas: 0
      expectedUpdatedReplicas: 2
      conditions:
        - type: Progressing
          status: 'False'
          reason: ProgressDeadlineExceeded
          message: timed out
          lastTransitionTime: '2026-03-01T10:00:00Z'
          lastUpdateTime: '2026-03-01T10:00:00Z'
output:
  aggregatedStatus:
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
      readyReplicas: 3
      availableReplicas: 3
      updatedReplicas: 2
      updatedReadyReplicas: 2
      updatedAvailableReplicas: 2
      expectedUpdatedReplicas: 4
      observedGeneration: 2
      conditions:
        - type: Progressing
          status: 'False'
          reason: ProgressDeadlineExceeded
          message: 'b: timed out'
          lastTransitionTime: '2026-03-01T10:00:00Z'
          lastUpdateTime: '2026-03-01T10:00:00Z'
