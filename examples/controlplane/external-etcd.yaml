# Needs: a host that runs `atoll operator`, an etcd, and a Secret with its ca.crt and a client's tls.crt and tls.key.
apiVersion: atoll.io/v1alpha1
kind: ControlPlane
metadata:
  name: hub
spec:
  etcd:
    external:
      endpoints: ["https://etcd-1.example.com:2379", "https://etcd-2.example.com:2379", "https://etcd-3.example.com:2379"]
      secretName: etcd-client
      prefix: /atoll
