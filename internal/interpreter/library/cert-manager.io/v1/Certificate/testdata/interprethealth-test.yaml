name: is healthy when ready at the present generation
operation: InterpretHealth
observedObj:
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
        status: 'True'
        reason: Ready
        message: valid
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 2
output: {healthy: true}
---
name: is not healthy on an earlier generation
operation: InterpretHealth
observedObj:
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
        status: 'True'
        reason: Ready
        message: valid
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 1
output: {healthy: false}
---
name: is not healthy before it is issued
operation: InterpretHealth
observedObj:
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
        reason: DoesNotExist
        message: no Secret
        lastTransitionTime: '2026-03-01T11:00:00Z'
        observedGeneration: 2
output: {healthy: false}
