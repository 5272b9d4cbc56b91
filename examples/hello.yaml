# Six replicas, divided evenly over three clusters: Spread is the default strategy.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: hello
spec:
  image: nginx:1.27
  resources: {cpu: 500m, memory: 256Mi} # requests of one replica
  replicas: 6
  regionPreference: [us-west, us-east, eu-central] # best first; other regions are out
  failback:
    after: 10s # short, for the demo; the default is 2m
