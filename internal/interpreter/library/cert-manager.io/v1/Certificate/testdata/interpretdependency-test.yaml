name: takes its issuer and keystore password, and not the Secret that it writes
operation: InterpretDependency
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    secretName: web-tls
    dnsNames: [shop.example.com]
    issuerRef: {name: acme}
    keystores:
      jks: {create: true, passwordSecretRef: {name: jks, key: password}}
      pkcs12: {create: false, passwordSecretRef: {name: unused}}
output:
  dependencies:
    - {apiVersion: cert-manager.io/v1, kind: Issuer, namespace: shop, name: acme}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: jks}
---
name: leaves a ClusterIssuer
operation: InterpretDependency
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    secretName: web-tls
    dnsNames: [shop.example.com]
    issuerRef: {name: acme, kind: ClusterIssuer}
output: {dependencies: []}
