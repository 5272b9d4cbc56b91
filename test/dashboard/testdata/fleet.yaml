apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: roamer, namespace: default, labels: {test: roamer}}
spec:
  image: nginx:1.27
  resources: {cpu: 100m}
  replicas: 4
  clusterNames: [region-b, region-c]
  failover: {after: 1s}
  failback: {after: 1s}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: mover, namespace: default}
spec:
  image: nginx:1.27
  resources: {cpu: 100m}
  replicas: 4
  clusterNames: [region-a, region-b]
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: homebound, namespace: default}
spec:
  image: nginx:1.27
  resources: {cpu: 100m}
  replicas: 3
  clusterNames: [region-a]
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: grower, namespace: default}
spec:
  image: nginx:1.27
  resources: {cpu: 100m}
  replicas: 2
  clusterNames: [region-a, region-b]
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: sleeper, namespace: default}
spec:
  image: nginx:1.27
  resources: {cpu: 100m}
  replicas: 1
  clusterNames: [region-b]
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: staged, namespace: default}
spec:
  image: nginx:1.27
  resources: {cpu: 100m}
  replicas: 2
  clusterNames: [region-a, region-b]
  rollout: {stages: [{name: canary, clusterNames: [region-b]}]}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: twin-a, namespace: default}
spec: {image: "nginx:1.27", resources: {cpu: 10m}, clusterNames: [region-b]}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: twin-b, namespace: default}
spec: {image: "nginx:1.27", resources: {cpu: 10m}, clusterNames: [region-b]}
---
# A tenant, with a quota that is too small and two policies that want the same Deployment.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: viewer, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewer, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: viewer, namespace: shop}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: atoll-what-if}
subjects: [{kind: ServiceAccount, name: viewer, namespace: shop}]
---
apiVersion: atoll.io/v1alpha1
kind: FleetQuota
metadata: {name: budget, namespace: shop}
spec:
  hard: {cpu: 2}
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web, namespace: shop}
spec:
  priority: 10
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  clusterNames: [region-a, region-b]
  rollout: {stages: [{name: canary, clusterNames: [region-b]}]}
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata: {name: everything, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "nginx:1.27", resources: {requests: {cpu: 100m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: batch, namespace: shop}
spec:
  image: nginx:1.27
  resources: {cpu: 1500m}
  replicas: 4
  clusterNames: [region-b]
---
# A donor and a receiver.
apiVersion: v1
kind: Namespace
metadata: {name: tuning}
---
apiVersion: atoll.io/v1alpha1
kind: RebalancePolicy
metadata: {name: default}
spec: {namespaces: [tuning], resources: [cpu], history: 20s, sustainedFor: 6s, cooldown: 1h}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: idle, namespace: tuning}
spec:
  clusterNames: [region-a]
  template:
    metadata:
      annotations: {kwok.x-k8s.io/usage-cpu: 300m}
    spec:
      containers: [{name: main, image: "nginx:1.27", resources: {requests: {cpu: 2}}}]
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: busy, namespace: tuning}
spec:
  clusterNames: [region-a]
  template:
    metadata:
      annotations: {kwok.x-k8s.io/usage-cpu: 2000m}
    spec:
      containers: [{name: main, image: "nginx:1.27", resources: {requests: {cpu: 2}}}]
---
# Markup in a name, a manifest and a message.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: <img src=x onerror=alert(1)>
  labels: {test: markup}
  annotations: {note: <script>alert(2)</script><marquee>moved</marquee>}
---
apiVersion: atoll.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: markup}
spec:
  resourceSelectors: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, labelSelector: {matchLabels: {test: markup}}}]
  clusterNames: [region-a]
---
apiVersion: v1
kind: Event
metadata: {name: markup, namespace: default}
involvedObject: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: <img src=x onerror=alert(1)>}
reportingComponent: atoll
reason: Noted
message: <script>alert(2)</script><marquee>moved</marquee>
