name: takes what its pods and options name
operation: InterpretDependency
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        template:
          spec: {containers: [{name: app, image: 'app:1'}], imagePullSecrets: [{name: registry}]}
    authOptions: {mode: token, secretName: token}
    autoscalerOptions: {envFrom: [{configMapRef: {name: scaling}}]}
    gcsFaultToleranceOptions:
      redisAddress: redis:6379
      redisPassword: {valueFrom: {secretKeyRef: {name: redis, key: password}}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: shop, name: registry}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: token}
    - {apiVersion: v1, kind: ConfigMap, namespace: shop, name: scaling}
    - {apiVersion: v1, kind: Secret, namespace: shop, name: redis}
---
name: may need nothing
operation: InterpretDependency
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    headGroupSpec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
output: {dependencies: []}
