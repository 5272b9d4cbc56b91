name: takes what its steps name, except names that Argo fills in
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    entrypoint: main
    templates:
      - name: main
        dag:
          tasks:
            - {name: a, template: load}
            - {name: b, templateRef: {name: tools, template: zip}}
            - {name: c, templateRef: {name: shared, template: zip, clusterScope: true}}
      - {name: load, container: {image: 'app:1', envFrom: [{secretRef: {name: database}}]}}
    serviceAccountName: runner
    imagePullSecrets: [{name: registry}]
    volumes:
      - {name: data, persistentVolumeClaim: {claimName: data}}
      - {name: key, secret: {secretName: '{{workflow.name}}'}}
    arguments:
      parameters: [{name: day, valueFrom: {configMapKeyRef: {name: calendar, key: day}}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ServiceAccount, namespace: shop, name: runner}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: registry}
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespace: shop, name: data}
    - {apiVersion: v1, kind: ConfigMap, namespace: shop, name: calendar}
    - {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, namespace: shop, name: tools}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: database}
---
name: takes its template and artifact repository
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {workflowTemplateRef: {name: nightly}, artifactRepositoryRef: {key: s3}}
output:
  dependencies:
    - {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, namespace: shop, name: nightly}
    - {apiVersion: v1, kind: ConfigMap, namespace: shop, name: artifact-repositories}
