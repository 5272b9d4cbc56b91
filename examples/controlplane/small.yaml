# Needs: a host that runs `atoll operator`, and has a default StorageClass.
# One pod of everything, for trying Atoll out. Without these lines there would be three of etcd and two of the rest.
apiVersion: atoll.io/v1alpha1
kind: ControlPlane
metadata:
  name: hub
spec:
  etcd: {members: 1}
  apiServer: {replicas: 1}
  controllers: {replicas: 1}
  manager: {replicas: 1}
  autoscaler: {replicas: 1}
