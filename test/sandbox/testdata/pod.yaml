apiVersion: v1
kind: Pod
metadata:
  name: busy
  annotations: {kwok.x-k8s.io/usage-cpu: 300m, kwok.x-k8s.io/usage-memory: 200Mi}
spec:
  initContainers:
    - {name: setup, image: busybox}
    - {name: sidecar, image: envoy, restartPolicy: Always}
  containers:
    - {name: app, image: nginx, resources: {requests: {cpu: 100m}}}
    - {name: logger, image: busybox}
