# A stock HPA scales this over the whole fleet, from three replicas to nine.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: autoscaled
spec:
  replicas: 3
  template:
    metadata:
      labels: {app: autoscaled}
      annotations: # What each pod pretends to use in the sandbox, however many there are.
        kwok.x-k8s.io/usage-cpu: 150m
        kwok.x-k8s.io/usage-memory: 64Mi
    spec:
      containers:
        - name: web
          image: nginx:1.27
          resources:
            requests: {cpu: 100m, memory: 128Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: autoscaled
  labels:
    atoll.io/centralized-hpa-enabled: "true" # Without it, the fleet's controller does not see this HPA.
spec:
  scaleTargetRef: {apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, name: autoscaled}
  minReplicas: 3
  maxReplicas: 9
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
