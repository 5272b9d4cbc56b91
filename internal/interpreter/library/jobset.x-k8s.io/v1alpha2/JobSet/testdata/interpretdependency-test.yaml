name: takes what its pods name, once
operation: InterpretDependency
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
        template:
          spec:
            template: {spec: {containers: [{name: app, image: 'app:1'}], serviceAccountName: train}}
      - name: workers
        template:
          spec:
            template:
              spec:
                containers: [{name: app, image: 'app:1'}]
                serviceAccountName: train
                volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ServiceAccount, namespace: shop, name: train}
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespace: shop, name: data}
