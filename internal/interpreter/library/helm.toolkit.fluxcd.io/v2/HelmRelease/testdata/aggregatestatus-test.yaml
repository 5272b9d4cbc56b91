name: is ready when every copy is
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      lastAttemptedRevision: 1.2.0
      conditions:
        - type: Ready
          status: 'True'
          reason: Succeeded
          message: done
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
  - clusterName: b
    applied: true
    health: Healthy
    status:
      lastAttemptedRevision: 1.2.0
      conditions:
        - type: Ready
          status: 'True'
          reason: Succeeded
          message: done
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
    status:
      observedGeneration: 2
      conditions:
        - type: Ready
          status: 'True'
          reason: ReconciliationSucceeded
          message: ready in every cluster
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
      lastAttemptedRevision: 1.2.0
---
name: keeps its time, and names no revision on which copies differ
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
  status:
    observedGeneration: 2
    conditions:
      - type: Ready
        status: 'True'
        reason: ReconciliationSucceeded
        message: ready in every cluster
        lastTransitionTime: '2026-03-01T09:00:00Z'
        observedGeneration: 2
    lastAttemptedRevision: 1.1.0
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      lastAttemptedRevision: 1.2.0
      conditions:
        - type: Ready
          status: 'True'
          reason: Succeeded
          message: done
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
  - clusterName: b
    applied: true
    health: Healthy
    status:
      lastAttemptedRevision: 1.1.0
      conditions:
        - type: Ready
          status: 'True'
          reason: Succeeded
          message: done
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
    status:
      observedGeneration: 2
      conditions:
        - type: Ready
          status: 'True'
          reason: ReconciliationSucceeded
          message: ready in every cluster
          lastTransitionTime: '2026-03-01T09:00:00Z'
          observedGeneration: 2
---
name: waits for a silent cluster
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      lastAttemptedRevision: 1.2.0
      conditions:
        - type: Ready
          status: 'True'
          reason: Succeeded
          message: done
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
  - {clusterName: b, applied: false, health: Unknown, appliedMessage: no answer}
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
    status:
      observedGeneration: 2
      conditions:
        - type: Ready
          status: Unknown
          reason: Progressing
          message: 'b: no answer'
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
        - type: Reconciling
          status: 'True'
          reason: Progressing
          message: 'b: no answer'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          observedGeneration: 2
---
name: shows a failure that is being retried
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
statusItems:
  - {clusterName: a, applied: false, health: Unknown, appliedMessage: no answer}
  - clusterName: b
    applied: true
    health: Unhealthy
    status:
      conditions:
        - type: Ready
          status: 'False'
          reason: ArtifactFailed
          message: no source
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
    status:
      observedGeneration: 2
      conditions:
        - type: Ready
          status: 'False'
          reason: ArtifactFailed
          message: 'b: no source'
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
        - type: Reconciling
          status: 'True'
          reason: ArtifactFailed
          message: 'b: no source'
          lastTransitionTime: '2026-03-01T09:00:00Z'
          observedGeneration: 2
---
name: stalls when a copy has
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      lastAttemptedRevision: 1.2.0
      conditions:
        - type: Ready
          status: 'True'
          reason: Succeeded
          message: done
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
  - clusterName: b
    applied: true
    health: Unhealthy
    status:
      conditions:
        - type: Stalled
          status: 'True'
          reason: RetriesExceeded
          message: gave up
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
        - type: Ready
          status: 'False'
          reason: ArtifactFailed
          message: no source
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
    status:
      observedGeneration: 2
      conditions:
        - type: Ready
          status: 'False'
          reason: RetriesExceeded
          message: 'b: gave up'
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
        - type: Stalled
          status: 'True'
          reason: RetriesExceeded
          message: 'b: gave up'
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
