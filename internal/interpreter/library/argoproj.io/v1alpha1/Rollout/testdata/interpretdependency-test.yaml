name: takes what a canary names, except cluster-wide templates
operation: InterpretDependency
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
    template:
      spec:
        containers: [{name: app, image: 'app:1', envFrom: [{configMapRef: {name: settings}}]}]
    strategy:
      canary:
        stableService: web
        canaryService: web-canary
        analysis: {templates: [{templateName: errors}, {templateName: shared, clusterScope: true}]}
        steps:
          - {setWeight: 20}
          - {analysis: {templates: [{templateName: errors}, {templateName: latency}]}}
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: shop, name: settings}
    - {apiVersion: v1, kind: Service, namespace: shop, name: web}
    - {apiVersion: v1, kind: Service, namespace: shop, name: web-canary}
    - {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, namespace: shop, name: errors}
    - {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, namespace: shop, name: latency}
---
name: takes what blue-green names, and the workload that has the template
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    selector: {matchLabels: {app: web}}
    workloadRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
    strategy:
      blueGreen:
        activeService: web
        previewService: next
        prePromotionAnalysis: {templates: [{templateName: smoke}]}
output:
  dependencies:
    - {apiVersion: v1, kind: Service, namespace: shop, name: web}
    - {apiVersion: v1, kind: Service, namespace: shop, name: next}
    - {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, namespace: shop, name: smoke}
    - {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
