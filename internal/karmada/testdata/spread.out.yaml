---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: groups
spec:
  placementStrategy: Duplicate
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  spreadConstraints:
  - maxGroups: 1
    minGroups: 1
    topologyKey: atoll.io/provider
  - maxGroups: 3
    minGroups: 2
    topologyKey: example.com/rack
