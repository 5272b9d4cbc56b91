# Needs: a Prometheus on the member's registration, as `atoll sandbox up --prometheus` sets one.
#
# The usage annotations are for the sandbox, and so are the policy's short times.
apiVersion: atoll.io/v1alpha1
kind: RebalancePolicy
metadata: {name: default}
spec:
  mode: Recommend
  namespaces: [default]
  resources: [cpu]
  history: 20s
  sustainedFor: 6s
  cooldown: 3s
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: idle}
spec:
  clusterNames: [region-a]
  template:
    metadata:
      annotations: {kwok.x-k8s.io/usage-cpu: 300m}
    spec:
      containers:
        - {name: main, image: "nginx:1.27", resources: {requests: {cpu: 4000m}}}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: busy}
spec:
  clusterNames: [region-a]
  template:
    metadata:
      annotations: {kwok.x-k8s.io/usage-cpu: 3500m}
    spec:
      containers:
        - {name: main, image: "nginx:1.27", resources: {requests: {cpu: 4000m}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: busy
  labels: {atoll.io/centralized-hpa-enabled: "true"}
spec:
  scaleTargetRef: {apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, name: busy}
  maxReplicas: 1
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
