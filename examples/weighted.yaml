# Two replicas in region-a for each one in region-b. No weight names region-c,
# so it takes only what those two cannot.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: checkout
spec:
  image: nginx:1.27
  resources: {cpu: 250m, memory: 128Mi}
  replicas: 6
  placementStrategy: Weighted
  weights:
    - {clusterNames: [region-a], weight: 2}
    - {clusterNames: [region-b], weight: 1}
