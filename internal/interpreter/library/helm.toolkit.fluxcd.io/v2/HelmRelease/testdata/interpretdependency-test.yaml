name: takes its repository, values and account
operation: InterpretDependency
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    interval: 10m
    chart:
      spec:
        chart: web
        sourceRef: {kind: HelmRepository, name: charts, namespace: shop}
        verify: {provider: cosign, secretRef: {name: cosign}}
    serviceAccountName: deployer
    valuesFrom:
      - {kind: ConfigMap, name: values}
      - {kind: Secret, name: passwords}
output:
  dependencies:
    - {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, namespace: shop, name: charts}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: cosign}
    - {apiVersion: v1, kind: ServiceAccount, namespace: shop, name: deployer}
    - {apiVersion: v1, kind: ConfigMap, namespace: shop, name: values}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: passwords}
---
name: takes its kubeconfig, and not another cluster's account
operation: InterpretDependency
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    interval: 10m
    chartRef: {kind: OCIRepository, name: web}
    serviceAccountName: deployer
    kubeConfig: {secretRef: {name: edge}}
output:
  dependencies:
    - {apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, namespace: shop, name: web}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: edge}
---
name: leaves a source in another namespace
operation: InterpretDependency
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {interval: 10m, chartRef: {kind: HelmChart, name: web, namespace: flux-system}}
output: {dependencies: []}
