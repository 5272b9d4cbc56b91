# What a stock HPA controller needs to run against the front.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: atoll-hpa
  namespace: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: atoll-hpa
  labels:
    app.kubernetes.io/part-of: atoll
rules:
  # This opens the front. Each request through it is then judged by the rules below.
  - apiGroups: [cluster.atoll.io]
    resources: [fronts/proxy]
    resourceNames: [hpa]
    verbs: [get, create, update, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers/status]
    verbs: [update]
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get, update]
  - apiGroups: [metrics.k8s.io, custom.metrics.k8s.io, external.metrics.k8s.io]
    resources: ["*"]
    verbs: [get, list]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: atoll-hpa
  labels:
    app.kubernetes.io/part-of: atoll
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: atoll-hpa
subjects:
  - kind: ServiceAccount
    name: atoll-hpa
    namespace: atoll-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: atoll-hpa
  namespace: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
rules:
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [atoll-hpa]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: atoll-hpa
  namespace: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: atoll-hpa
subjects:
  - kind: ServiceAccount
    name: atoll-hpa
    namespace: atoll-system
