---
apiVersion: atoll.io/v1alpha1
kind: OverridePolicy
metadata:
  name: local
  namespace: shop
spec:
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  rules:
  - annotations:
      set:
        e: f
        g: h
    args:
    - append:
      - -Ename=$${cluster.name}
      container: app
    clusterNames:
    - paris
    command:
    - container: app
      remove:
      - --debug
    images:
    - registry: mirror.example
    - digest: ""
      path: /spec/template/spec/containers/0/image
      tag: ""
    jsonPatch:
    - op: add
      path: /spec/template/metadata/annotations
      value:
        ${cluster.key}: $${cluster.value}
    - op: remove
      path: /spec/paused
    labels:
      remove:
      - a
      set:
        c: d
---
apiVersion: atoll.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: older-form
spec:
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  - apiVersion: v1
    kind: Service
  rules:
  - clusterSelector:
      matchExpressions:
      - key: topology.kubernetes.io/zone
        operator: NotIn
        values:
        - a
    labels:
      set:
        a: b
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: all
  namespace: shop
spec:
  placementStrategy: Duplicate
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
    name: web
  - apiVersion: v1
    kind: Service
