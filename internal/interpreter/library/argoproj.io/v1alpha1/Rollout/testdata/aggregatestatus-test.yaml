name: adds up healthy copies
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      replicas: 2
      HPAReplicas: 2
      updatedReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
      phase: Healthy
      selector: app=web
      stableRS: abc
  - clusterName: b
    applied: true
    health: Healthy
    status:
      replicas: 2
      HPAReplicas: 2
      updatedReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
      phase: Healthy
      selector: app=web
      stableRS: abc
output:
  aggregatedStatus:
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
      replicas: 4
      HPAReplicas: 4
      updatedReplicas: 4
      readyReplicas: 4
      availableReplicas: 4
      observedGeneration: '2'
      phase: Healthy
      selector: app=web
      stableRS: abc
      conditions:
        - type: Available
          status: 'True'
          reason: RolloutHealthy
          message: ''
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Progressing
          status: 'True'
          reason: RolloutHealthy
          message: ''
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Completed
          status: 'True'
          reason: RolloutHealthy
          message: ''
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Healthy
          status: 'True'
          reason: RolloutHealthy
          message: ''
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
---
name: does not count a copy that lags as updated
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      replicas: 2
      HPAReplicas: 2
      updatedReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
      phase: Healthy
      selector: app=web
      stableRS: abc
  - clusterName: b
    applied: false
    health: Healthy
    appliedMessage: not yet updated
    status:
      replicas: 2
      HPAReplicas: 2
      updatedReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
      phase: Healthy
      selector: app=web
      stableRS: abc
output:
  aggregatedStatus:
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
      replicas: 4
      HPAReplicas: 4
      updatedReplicas: 2
      readyReplicas: 4
      availableReplicas: 4
      observedGeneration: '2'
      phase: Progressing
      message: 'b: not yet updated'
      selector: app=web
      stableRS: abc
      conditions:
        - type: Available
          status: 'True'
          reason: RolloutProgressing
          message: 'b: not yet updated'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Progressing
          status: 'True'
          reason: RolloutProgressing
          message: 'b: not yet updated'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Completed
          status: 'False'
          reason: RolloutProgressing
          message: 'b: not yet updated'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Healthy
          status: 'False'
          reason: RolloutProgressing
          message: 'b: not yet updated'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
---
name: shows a failure before a silence
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems:
  - {clusterName: a, applied: false, health: Unknown, appliedMessage: no answer}
  - clusterName: b
    applied: true
    health: Unhealthy
    status:
      replicas: 2
      HPAReplicas: 2
      updatedReplicas: 0
      readyReplicas: 2
      availableReplicas: 2
      phase: Degraded
      message: aborted
output:
  aggregatedStatus:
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
      replicas: 2
      HPAReplicas: 2
      updatedReplicas: 0
      readyReplicas: 2
      availableReplicas: 2
      observedGeneration: '2'
      phase: Degraded
      message: 'b: aborted'
      conditions:
        - type: Available
          status: 'False'
          reason: RolloutDegraded
          message: 'b: aborted'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Progressing
          status: 'False'
          reason: RolloutDegraded
          message: 'b: aborted'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Completed
          status: 'False'
          reason: RolloutDegraded
          message: 'b: aborted'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Healthy
          status: 'False'
          reason: RolloutDegraded
          message: 'b: aborted'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
---
name: waits without a copy
operation: AggregateStatus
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
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
statusItems: []
output:
  aggregatedStatus:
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
      replicas: 0
      HPAReplicas: 0
      updatedReplicas: 0
      readyReplicas: 0
      availableReplicas: 0
      observedGeneration: '2'
      phase: Progressing
      message: no cluster has a share
      conditions:
        - type: Available
          status: 'False'
          reason: RolloutProgressing
          message: no cluster has a share
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Progressing
          status: 'True'
          reason: RolloutProgressing
          message: no cluster has a share
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Completed
          status: 'False'
          reason: RolloutProgressing
          message: no cluster has a share
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
        - type: Healthy
          status: 'False'
          reason: RolloutProgressing
          message: no cluster has a share
          lastTransitionTime: '2026-03-01T09:00:00Z'
          lastUpdateTime: '2026-03-01T09:00:00Z'
