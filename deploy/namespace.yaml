apiVersion: v1
kind: Namespace
metadata:
  name: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
