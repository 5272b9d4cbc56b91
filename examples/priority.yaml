# Of workloads that want the same room, the one of higher value is placed, and
# failed over, first. The class is the hub's; members need not have it. The
# FleetQuota lets it preempt.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: critical
value: 1000
---
apiVersion: atoll.io/v1alpha1
kind: FleetQuota
metadata:
  name: team
spec:
  allowedPriorityClasses: [critical]
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: payments
spec:
  image: nginx:1.27
  resources: {cpu: 500m, memory: 256Mi}
  replicas: 3
  priorityClassName: critical
  failover:
    after: 5s # the default is 15s
