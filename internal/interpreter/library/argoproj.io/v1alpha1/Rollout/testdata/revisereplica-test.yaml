name: sets the count
operation: ReviseReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
inputReplicas: 0
output:
  revised:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template: {spec: {containers: [{name: app, image: 'app:1'}]}}
