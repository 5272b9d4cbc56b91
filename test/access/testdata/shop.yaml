# The workload that the tests share: one pod in each member, which stays there through an outage.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: atoll.io/v1alpha1
kind: OverridePolicy
metadata: {name: regional, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  rules:
    - env: [{name: CLUSTER, value: "${cluster.name}"}]
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata: {name: shop, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  failover: {enabled: false}
---
apiVersion: v1
kind: Secret
metadata: {name: password, namespace: shop}
stringData: {PASSWORD: swordfish}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations: {kwok.x-k8s.io/usage-cpu: 50m, kwok.x-k8s.io/usage-memory: 32Mi}
    spec:
      containers:
        - name: web
          image: nginx:1.27
          envFrom: [{secretRef: {name: password}}]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
