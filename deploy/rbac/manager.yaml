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
  # A policy may select any kind, and the fleet's status is written back to what it selects.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch]
  - apiGroups: ["*"]
    resources: ["*/status"]
    verbs: [patch]
  # A Workflow has no status subresource, so its status is written to the object itself.
  - apiGroups: [argoproj.io]
    resources: [workflows]
    verbs: [patch]
  # Users own these. The manager adds and removes finalizers.
  - apiGroups: [atoll.io]
    resources: [clusterregistrations, globalworkloads]
    verbs: [update, patch]
  - apiGroups: [atoll.io]
    resources: [resourcebindings, pendingremovals]
    verbs: [create, update, patch, delete]
  - apiGroups: [atoll.io]
    resources: ["*/status"]
    verbs: [update]
  - apiGroups: [atoll.io]
    resources: [clusterregistrations/finalizers, globalworkloads/finalizers, resourcebindings/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [create, update, patch, delete]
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
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, update, patch]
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
