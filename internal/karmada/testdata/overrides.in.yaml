apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: local, namespace: shop}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: v1, kind: ResourceQuota}
  overrideRules:
    - targetCluster: {clusterNames: [paris]}
      overriders:
        imageOverrider:
          - {component: Registry, operator: replace, value: mirror.example}
          - {component: Tag, operator: remove, predicate: {path: /spec/template/spec/containers/0/image}}
          - {component: Tag, operator: add, value: -eu}
        commandOverrider: [{containerName: app, operator: remove, value: [--debug]}]
        argsOverrider: [{containerName: app, operator: add, value: ["-Ename=${cluster.name}"]}]
        labelsOverrider:
          - {operator: add, value: {a: b, c: d, atoll.io/hub: x}}
          - {operator: remove, value: {a: b}}
        annotationsOverrider: [{operator: replace, value: {e: f}}]
        fieldOverrider: [{fieldPath: /data/config, yaml: []}]
        plaintext:
          - {path: /spec/template/metadata/annotations, operator: add, value: {"${cluster.key}": "${cluster.value}"}}
          - {path: /spec/paused, operator: remove, value: true}
          - {path: /metadata/annotations, operator: add, value: {g: h}}
          - {path: /metadata/namespace, operator: replace, value: bank}
    - targetCluster: {clusterNames: [rome], exclude: [rome]}
      overriders: {labelsOverrider: [{operator: add, value: {never: applied}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: older-form}
spec:
  targetCluster: {fieldSelector: {matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}}
  overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: all, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}, {apiVersion: v1, kind: Service}]
