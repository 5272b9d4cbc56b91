# A default for a team's Deployments, and an exception to it.
# `kubectl get propagationpolicy team -o yaml` shows what the default has lost, and to whom.
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: team
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      labelSelector:
        matchLabels: {team: payments}
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: residency
spec:
  priority: 10 # The higher wins, whichever was applied first.
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      labelSelector:
        matchLabels: {residency: eu}
  regionPreference: [eu-central]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  labels: {team: payments, residency: eu}
spec:
  replicas: 2
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
        - name: ledger
          image: nginx:1.27
