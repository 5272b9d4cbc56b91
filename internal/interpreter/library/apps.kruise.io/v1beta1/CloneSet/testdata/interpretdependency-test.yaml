name: takes what its pods name
operation: InterpretDependency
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
    template:
      spec:
        containers: [{name: app, image: 'app:1'}]
        serviceAccountName: web
        volumes: [{name: tls, secret: {secretName: tls}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ServiceAccount, namespace: shop, name: web}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: tls}
