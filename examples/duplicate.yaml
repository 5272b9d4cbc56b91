# Two replicas in every cluster that the selector matches, those that join later too.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: gateway
spec:
  image: nginx:1.27
  resources: {cpu: 100m, memory: 64Mi}
  replicas: 2 # per cluster
  placementStrategy: Duplicate
  clusterSelector: # a registration's region counts as a label
    matchExpressions:
      - {key: topology.kubernetes.io/region, operator: In, values: [us-west, us-east]}
