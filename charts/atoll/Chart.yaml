apiVersion: v2
name: atoll
description: One control plane for a fleet of Kubernetes clusters
type: application
# `make release` sets both.
version: 0.0.0-dev
appVersion: dev
# The first with ValidatingAdmissionPolicy.
kubeVersion: ">=1.30.0-0"
keywords: [multi-cluster, fleet, scheduling, failover]
dependencies:
  - name: operator
    version: 0.0.0
    condition: operator.enabled
