name: keeps the revision and verdict, and not the inventory
operation: InterpretStatus
observedObj:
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
    lastAttemptedRevision: 1.2.0
    inventory: {entries: [{id: shop_web__Service, v: v1}]}
    conditions:
      - type: Reconciling
        status: 'True'
        reason: Progressing
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 2
      - type: Ready
        status: 'True'
        reason: Succeeded
        message: done
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 2
output:
  status:
    lastAttemptedRevision: 1.2.0
    conditions:
      - type: Ready
        status: 'True'
        reason: Succeeded
        message: done
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 2
---
name: drops the verdict on an earlier generation
operation: InterpretStatus
observedObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
  status:
    observedGeneration: 1
    conditions:
      - type: Stalled
        status: 'True'
        reason: RetriesExceeded
        message: gave up
        lastTransitionTime: '2026-03-01T11:00:00Z'
        observedGeneration: 1
output: {status: {}}
