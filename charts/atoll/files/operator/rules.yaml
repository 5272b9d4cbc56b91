# What `atoll operator` needs in the namespace that it watches. It needs nothing outside it, deletes
# nothing (the host's garbage collector does that), and never connects to a hub.

# The hubs that it is asked for.
- apiGroups: [atoll.io]
  resources: [controlplanes]
  verbs: [get, list, watch]
# It reports on them.
- apiGroups: [atoll.io]
  resources: [controlplanes/status]
  verbs: [patch]
# Some hosts ask for this before an object may hold up its owner's foreground deletion.
- apiGroups: [atoll.io]
  resources: [controlplanes/finalizers]
  verbs: [update]
# Secrets hold each hub's authorities, certificates and admin kubeconfig, and what its API servers mount.
# Services lead to its etcd, API servers and managers.
- apiGroups: [""]
  resources: [secrets, services]
  verbs: [get, list, watch, create, patch]
# The hubs' pods.
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [get, list, watch, create, patch]
# So that draining the host's nodes takes one pod of a component at a time.
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch]
# Leader election. A right to create cannot be narrowed to a name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [atoll-operator]
  verbs: [get, update]
# Leader election announces each new leader.
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
