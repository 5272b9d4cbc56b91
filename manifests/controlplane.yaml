# Code generated from the Helm chart by `make generate`. DO NOT EDIT.
---
# Source: atoll/templates/controlplane.yaml
apiVersion: atoll.io/v1alpha1
kind: ControlPlane
metadata:
  name: "hub"
  namespace: "atoll-system"
  labels:
    app.kubernetes.io/part-of: atoll
  annotations:
    helm.sh/resource-policy: keep
spec:
  {}

