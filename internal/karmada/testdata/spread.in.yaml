apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: groups}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    spreadConstraints:
      - {spreadByField: provider, maxGroups: 1}
      - {spreadByLabel: example.com/rack, minGroups: 2, maxGroups: 3}
      - {spreadByField: provider, minGroups: 2}
      - {spreadByField: planet, minGroups: 2}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: impossible}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    spreadConstraints:
      - {spreadByField: zone, minGroups: 3}
      - {spreadByField: cluster, maxGroups: 2}
