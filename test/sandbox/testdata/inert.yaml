apiVersion: v1
kind: Namespace
metadata: {name: inert}
---
apiVersion: v1
kind: Pod
metadata: {name: app, namespace: inert}
spec:
  containers: [{name: app, image: nginx}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: inert}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: app, namespace: inert}
spec:
  ports: [{port: 80}]
