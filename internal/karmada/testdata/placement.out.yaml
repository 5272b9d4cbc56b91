---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  labels:
    team: web
  name: duplicated
  namespace: shop
spec:
  adopt: Always
  clusterNames:
  - paris
  - rome
  clusterSelector:
    matchExpressions:
    - key: atoll.io/provider
      operator: In
      values:
      - metal
    matchLabels:
      env: prod
  failover:
    after: 5m0s
    enabled: true
  maxClusters: 2
  onDeletion: Keep
  placementStrategy: Duplicate
  priority: 5
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
    name: web
  tolerations:
  - effect: NoSchedule
    key: gpu
    operator: Exists
---
apiVersion: atoll.io/v1alpha1
kind: ClusterPropagationPolicy
metadata:
  name: weighted
spec:
  clusterSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - oslo
  placementStrategy: Weighted
  resourceSelectors:
  - apiVersion: apps/v1
    kind: StatefulSet
    namespace: db
  weights:
  - clusterNames:
    - rome
    weight: 3
  - clusterNames:
    - paris
    - rome
    weight: 1
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: dynamic
spec:
  maxClusters: 4
  placementStrategy: Spread
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  spreadClusters: 4
  spreadConstraints:
  - minGroups: 2
    topologyKey: topology.kubernetes.io/region
  - minGroups: 2
    topologyKey: kubernetes.io/metadata.name
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: backup
spec:
  clusterNames:
  - paris
  - rome
  - oslo
  placementStrategy: Weighted
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  weights:
  - clusterNames:
    - paris
    - rome
    weight: 1
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: aggregated
spec:
  placementStrategy: BinPack
  regionPreference:
  - eu
  - us
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: exported
  namespace: shop
spec:
  clusterNames:
  - paris
  placementStrategy: Duplicate
  resourceSelectors:
  - apiVersion: v1
    kind: Service
    name: web
  suspend:
    delivery: true
    deliveryTo:
    - rome
  tolerations:
  - effect: NoExecute
    key: spot
    value: "yes"
