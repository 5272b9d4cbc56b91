# What `atoll manager` needs on the hub. To run it under another identity, bind
# that identity to both the ClusterRole and the Role.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: atoll-manager
  namespace: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: atoll-manager
  labels:
    app.kubernetes.io/part-of: atoll
rules:
  # Users own these. The manager adds and removes finalizers.
  - apiGroups: [atoll.io]
    resources: [clusterregistrations, globalworkloads]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [atoll.io]
    resources: [resourcebindings, pendingremovals]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [atoll.io]
    resources: [clusterregistrations/status, globalworkloads/status, resourcebindings/status]
    verbs: [get, update, patch]
  - apiGroups: [atoll.io]
    resources: [clusterregistrations/finalizers, globalworkloads/finalizers, resourcebindings/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: atoll-manager
  labels:
    app.kubernetes.io/part-of: atoll
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: atoll-manager
subjects:
  - kind: ServiceAccount
    name: atoll-manager
    namespace: atoll-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: atoll-manager
  namespace: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
rules:
  # Members' credentials.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: atoll-manager
  namespace: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: atoll-manager
subjects:
  - kind: ServiceAccount
    name: atoll-manager
    namespace: atoll-system
