name: keeps what Kueue decided
operation: Retain
desiredObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
    labels: {kueue.x-k8s.io/queue-name: gpus}
  spec:
    replicatedJobs:
      - name: workers
        template:
          spec:
            template: {spec: {containers: [{name: app, image: 'app:1'}], nodeSelector: {disk: ssd}}}
    suspend: true
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
    labels: {kueue.x-k8s.io/queue-name: gpus}
  spec:
    replicatedJobs:
      - name: workers
        template:
          spec:
            template:
              spec: {containers: [{name: app, image: 'app:1'}], nodeSelector: {disk: ssd, pool: spot}}
    suspend: false
output:
  retained:
    apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
    metadata:
      name: train
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {kueue.x-k8s.io/queue-name: gpus}
    spec:
      replicatedJobs:
        - name: workers
          template:
            spec:
              template:
                spec: {containers: [{name: app, image: 'app:1'}], nodeSelector: {disk: ssd, pool: spot}}
      suspend: false
---
name: can be suspended from the hub when it is in no queue
operation: Retain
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
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
    suspend: true
observedObj:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: train
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicatedJobs:
      - name: workers
        template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
    suspend: false
output:
  retained:
    apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
    metadata:
      name: train
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      replicatedJobs:
        - name: workers
          template: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}
      suspend: true
