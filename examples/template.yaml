# A whole pod template, in place of image and resources. Placement counts its
# requests, and honours its nodeSelector, required node affinity and tolerations.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: storefront
spec:
  replicas: 4
  spreadClusters: 2 # over two clusters, not the default three
  template:
    metadata:
      labels: {app: storefront}
    spec:
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - name: web
          image: nginx:1.27
          ports:
            - {name: http, containerPort: 80}
          readinessProbe:
            httpGet: {path: /, port: http}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 256Mi}
        - name: cache
          image: redis:7.4
          resources:
            requests: {cpu: 100m, memory: 256Mi}
