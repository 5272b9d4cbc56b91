name: counts the head, and each group within its bounds
operation: InterpretComponent
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    headGroupSpec:
      template:
        spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: '1'}}}]}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 9
        minReplicas: 1
        maxReplicas: 5
        numOfHosts: 2
        template:
          spec:
            containers: [{name: app, image: 'app:1', resources: {limits: {nvidia.com/gpu: 4}}}]
      - groupName: cpu
        replicas: 0
        minReplicas: 1
        maxReplicas: 5
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
      - groupName: spare
        replicas: 2
        minReplicas: 1
        maxReplicas: 5
        suspend: true
        template: {spec: {containers: [{name: app, image: 'app:1'}]}}
output:
  components:
    - {name: head, replicas: 1, replicaRequirements: {resourceRequest: {cpu: '1'}}}
    - name: worker-gpu
      replicas: 10
      replicaRequirements: {resourceRequest: {nvidia.com/gpu: '4'}}
    - {name: worker-cpu, replicas: 1}
    - {name: worker-spare, replicas: 0}
---
name: runs nothing while suspended
operation: InterpretComponent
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
    suspend: true
output: {components: [{name: head, replicas: 0}, {name: worker-cpu, replicas: 0}]}
