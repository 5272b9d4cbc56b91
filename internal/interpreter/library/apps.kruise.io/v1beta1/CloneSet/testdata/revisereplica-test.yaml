name: sets the count
operation: ReviseReplica
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
inputReplicas: 7
output:
  revised:
    apiVersion: apps.kruise.io/v1beta1
    kind: CloneSet
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      replicas: 7
      selector: {matchLabels: {app: web}}
      template: {spec: {containers: [{name: app, image: 'app:1'}]}}
