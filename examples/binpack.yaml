# Fills the best cluster before it uses the next, so that the others stay empty.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: indexer
spec:
  image: nginx:1.27
  resources: {cpu: "1", memory: 1Gi}
  replicas: 4
  placementStrategy: BinPack
  regionPreference: [us-east, us-west] # us-east first; never eu-central
