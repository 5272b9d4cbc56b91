name: is healthy when ready at the present generation
operation: InterpretHealth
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
    conditions:
      - type: Ready
        status: 'True'
        reason: Succeeded
        message: done
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 2
output: {healthy: true}
---
name: is not healthy on an earlier generation
operation: InterpretHealth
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
      - type: Ready
        status: 'True'
        reason: Succeeded
        message: done
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 1
output: {healthy: false}
---
name: is not healthy when it fails
operation: InterpretHealth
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
    conditions:
      - type: Ready
        status: 'False'
        reason: ArtifactFailed
        message: no source
        lastTransitionTime: '2026-03-01T11:00:00Z'
        observedGeneration: 2
output: {healthy: false}
---
name: is not healthy before it is reconciled
operation: InterpretHealth
observedObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: OCIRepository, name: web}}
  status: {observedGeneration: -1}
output: {healthy: false}
