name: takes its source, keys, variables and account
operation: InterpretDependency
desiredObj:
  apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    interval: 10m
    prune: true
    sourceRef: {kind: GitRepository, name: shop}
    serviceAccountName: deployer
    decryption: {provider: sops, secretRef: {name: age}}
    postBuild: {substituteFrom: [{kind: ConfigMap, name: variables}]}
output:
  dependencies:
    - {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, namespace: shop, name: shop}
    - {apiVersion: v1, kind: ServiceAccount, namespace: shop, name: deployer}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: age}
    - {apiVersion: v1, kind: ConfigMap, namespace: shop, name: variables}
---
name: leaves an artifact that a controller makes
operation: InterpretDependency
desiredObj:
  apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, prune: true, sourceRef: {kind: ExternalArtifact, name: shop}}
output: {dependencies: []}
