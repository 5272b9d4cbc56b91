# An ordinary application, and the one policy that runs it in two regions.
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: shop
spec:
  # The ConfigMap and the Service need no selector: they follow the Deployment.
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: shop}
  regionPreference: [us-west, us-east]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  CURRENCY: EUR
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector: {app: shop}
  ports:
    - port: 80
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 4 # Over the whole fleet: two in each region.
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: shop
          image: nginx:1.27
          envFrom:
            - configMapRef: {name: shop}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
