name: keeps the dates and present conditions
operation: InterpretStatus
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
    notBefore: '2026-03-01T10:00:00Z'
    notAfter: '2026-06-01T10:00:00Z'
    renewalTime: '2026-05-01T10:00:00Z'
    revision: 3
    conditions:
      - type: Ready
        status: 'True'
        reason: Ready
        message: valid
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 2
      - type: Issuing
        status: 'False'
        reason: Failed
        message: ''
        lastTransitionTime: '2026-03-01T10:00:00Z'
        observedGeneration: 1
output:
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
---
name: has nothing to say at first
operation: InterpretStatus
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {secretName: web-tls, dnsNames: [shop.example.com], issuerRef: {name: acme}}
output: {status: {}}
