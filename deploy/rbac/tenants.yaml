# These extend the built-in admin, edit and view roles. Where no controller
# aggregates roles, bind them directly: each is complete by itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: atoll-edit
  labels:
    app.kubernetes.io/part-of: atoll
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [atoll.io]
    resources: [globalworkloads, propagationpolicies, overridepolicies]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [atoll.io]
    resources: [globalworkloads/scale]
    verbs: [get, update, patch]
  - apiGroups: [atoll.io]
    resources: [resourcebindings, fleetquotas]
    verbs: [get, list, watch]
  - apiGroups: [cluster.atoll.io]
    resources: [works]
    verbs: [get, list]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: atoll-view
  labels:
    app.kubernetes.io/part-of: atoll
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [atoll.io]
    resources: [globalworkloads, propagationpolicies, overridepolicies, resourcebindings, fleetquotas]
    verbs: [get, list, watch]
  - apiGroups: [atoll.io]
    resources: [globalworkloads/scale]
    verbs: [get]
  - apiGroups: [cluster.atoll.io]
    resources: [works]
    verbs: [get, list]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [get, list]
---
# This opens the way to every member, and grants nothing there: each member's own
# RBAC judges the caller. Give it with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: atoll-proxy
  labels:
    app.kubernetes.io/part-of: atoll
rules:
  - apiGroups: [cluster.atoll.io]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [cluster.atoll.io]
    resources: [clusters/proxy]
    verbs: [get, create, update, patch, delete]
---
# This shows every member's nodes, prices and load, and of the workloads only those
# that the caller may list anyway. Give it with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: atoll-what-if
  labels:
    app.kubernetes.io/part-of: atoll
rules:
  - apiGroups: [cluster.atoll.io]
    resources: [snapshots]
    verbs: [get]
