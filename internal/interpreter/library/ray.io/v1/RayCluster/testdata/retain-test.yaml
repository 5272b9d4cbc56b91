name: keeps what the autoscaler wrote
operation: Retain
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
      - groupName: new
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
      - groupName: cpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 8
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    enableInTreeAutoscaling: true
observedObj:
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
        replicas: 4
        minReplicas: 1
        maxReplicas: 5
        scaleStrategy: {workersToDelete: [train-cpu-a]}
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    enableInTreeAutoscaling: true
output:
  retained:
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
        - groupName: new
          replicas: 2
          minReplicas: 1
          maxReplicas: 5
          template: {spec: {containers: [{name: app, image: 'app:1'}]}}
        - groupName: cpu
          replicas: 4
          minReplicas: 1
          maxReplicas: 8
          scaleStrategy: {workersToDelete: [train-cpu-a]}
          template: {spec: {containers: [{name: app, image: 'app:1'}]}}
      enableInTreeAutoscaling: true
---
name: keeps nothing without the autoscaler
operation: Retain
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
observedObj:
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
        replicas: 4
        minReplicas: 1
        maxReplicas: 5
        scaleStrategy: {workersToDelete: [train-cpu-a]}
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
output:
  retained:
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
