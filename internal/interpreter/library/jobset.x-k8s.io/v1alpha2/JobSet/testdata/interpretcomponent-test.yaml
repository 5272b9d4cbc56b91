name: counts the pods that run at once
operation: InterpretComponent
desiredObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicatedJobs:
      - name: leader
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
      - name: workers
        replicas: 3
        template:
          spec:
            parallelism: 4
            completions: 8
            template:
              spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: '2'}}}]}
      - name: short
        template:
          spec:
            parallelism: 4
            completions: 2
            template: {spec: {containers: [{name: app, image: 'app:1'}]}}
output:
  components:
    - {name: leader, replicas: 1}
    - {name: workers, replicas: 12, replicaRequirements: {resourceRequest: {cpu: '2'}}}
    - {name: short, replicas: 2}
