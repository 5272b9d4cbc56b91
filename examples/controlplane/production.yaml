# Needs: a host that runs `atoll operator`, with load balancers, three zones and a StorageClass named ssd.
apiVersion: atoll.io/v1alpha1
kind: ControlPlane
metadata:
  name: hub
spec:
  version: v1.37.2
  service:
    type: LoadBalancer
    port: 443
    extraNames: [hub.example.com]
    loadBalancerSourceRanges: [192.0.2.0/24]
  etcd:
    storage: {size: 20Gi, storageClassName: ssd}
    scheduling:
      topologySpreadConstraints: # the default only prefers this
        - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}
  apiServer:
    replicas: 3
    resources:
      requests: {cpu: 1, memory: 2Gi}
    extraArgs: # so that people need not share the admin kubeconfig
      - --oidc-issuer-url=https://login.example.com
      - --oidc-client-id=atoll
