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
    resources: [resourcebindings, pendingremovals, rebalanceplans]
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
  # The aggregated API registers itself, and leaves callers' identity and rights to the hub.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.cluster.atoll.io, v1beta1.metrics.k8s.io, v1beta2.custom.metrics.k8s.io, v1beta1.external.metrics.k8s.io]
    verbs: [create, patch, delete]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # The HPA front passes requests on to the hub as their callers.
  - apiGroups: [""]
    resources: [users, groups, serviceaccounts]
    verbs: [impersonate]
  - apiGroups: [authentication.k8s.io]
    resources: ["*"]
    verbs: [impersonate]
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
  # The way from the hub to the leader's aggregated API.
  - apiGroups: ["", discovery.k8s.io]
    resources: [services, endpointslices]
    resourceNames: [atoll-api]
    verbs: [create, patch]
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
