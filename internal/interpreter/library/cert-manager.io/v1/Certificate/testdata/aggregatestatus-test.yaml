name: is valid while every copy is
operation: AggregateStatus
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      notBefore: '2026-03-02T10:00:00Z'
      notAfter: '2026-06-02T10:00:00Z'
      renewalTime: '2026-05-02T10:00:00Z'
      conditions:
        - type: Ready
          status: 'True'
          reason: Ready
          message: valid
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
  - clusterName: b
    applied: true
    health: Healthy
    status:
      notBefore: '2026-03-01T10:00:00Z'
      notAfter: '2026-06-01T10:00:00Z'
      renewalTime: '2026-05-01T10:00:00Z'
      conditions:
        - type: Ready
          status: 'True'
          reason: Ready
          message: valid
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
    status:
      notBefore: '2026-03-02T10:00:00Z'
      notAfter: '2026-06-01T10:00:00Z'
      renewalTime: '2026-05-01T10:00:00Z'
      conditions:
        - type: Ready
          status: 'True'
          reason: Ready
          message: up to date in every cluster
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
---
name: waits for a copy that lags
operation: AggregateStatus
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
statusItems:
  - clusterName: a
    applied: true
    health: Healthy
    status:
      notBefore: '2026-03-01T10:00:00Z'
      notAfter: '2026-06-01T10:00:00Z'
      renewalTime: '2026-05-01T10:00:00Z'
      conditions:
        - type: Ready
          status: 'True'
          reason: Ready
          message: valid
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
  - clusterName: b
    applied: false
    health: Healthy
    appliedMessage: not yet updated
    status:
      notBefore: '2026-03-01T10:00:00Z'
      notAfter: '2026-06-01T10:00:00Z'
      renewalTime: '2026-05-01T10:00:00Z'
      conditions:
        - type: Ready
          status: 'True'
          reason: Ready
          message: valid
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
    status:
      notBefore: '2026-03-01T10:00:00Z'
      notAfter: '2026-06-01T10:00:00Z'
      renewalTime: '2026-05-01T10:00:00Z'
      conditions:
        - type: Ready
          status: 'False'
          reason: Pending
          message: 'b: not yet updated'
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
---
name: shows a failure to issue
operation: AggregateStatus
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
statusItems:
  - {clusterName: a, applied: false, health: Unknown, appliedMessage: no answer}
  - clusterName: b
    applied: true
    health: Unhealthy
    status:
      conditions:
        - type: Ready
          status: 'False'
          reason: DoesNotExist
          message: no Secret
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
        - type: Issuing
          status: 'False'
          reason: Failed
          message: rate limited
          lastTransitionTime: '2026-03-01T10:00:00Z'
          observedGeneration: 2
output:
  aggregatedStatus:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
    status:
      conditions:
        - type: Ready
          status: 'False'
          reason: Failed
          message: 'b: rate limited'
          lastTransitionTime: '2026-03-01T11:00:00Z'
          observedGeneration: 2
