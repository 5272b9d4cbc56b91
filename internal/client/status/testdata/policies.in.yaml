# The clock stands at 12:00:00. Cluster a is being drained.
namespace: shop
clusters:
  - metadata: {name: a}
    spec: {region: west, taints: [{key: atoll.io/drained, effect: NoExecute}]}
    status: &healthy
      healthy: true
      lastProbeTime: "2026-01-01T11:59:55Z"
      conditions: [{type: Ready, status: "True", reason: Healthy, lastTransitionTime: &then "2026-01-01T09:00:00Z"}]
  - {metadata: {name: b}, spec: {region: east}, status: *healthy}
policies:
  - name: agents
    kind: ClusterPropagationPolicy
    spec: {tolerations: [{operator: Exists}]}
  - name: shop
    namespace: shop
    kind: PropagationPolicy
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      rollout: {stages: [{name: canary, regions: [east], soak: 10m}]}
bindings:
  - metadata: {namespace: shop, name: agent-daemonset}
    spec:
      source: {apiVersion: apps/v1, kind: DaemonSet, namespace: shop, name: agent}
      policy: {kind: ClusterPropagationPolicy, name: agents}
      whole: true
      replicas: 1
      clusters: &one [{name: a, replicas: 1}]
    status: &ready
      clusters: &up [{name: a, state: Ready, readyReplicas: 1}]
      conditions: [&available {type: Ready, status: "True", reason: Available, lastTransitionTime: *then}]
  - metadata: {namespace: shop, name: db-statefulset}
    spec:
      source: {apiVersion: apps/v1, kind: StatefulSet, namespace: shop, name: db}
      policy: &shop {kind: PropagationPolicy, name: shop}
      companions: [&login {apiVersion: v1, kind: Secret, namespace: shop, name: login}]
      replicas: 1
      clusters: *one
    status:
      clusters: *up
      conditions: [*available, {type: Scheduled, status: "False", reason: Stateful, message: 1 replica stays, lastTransitionTime: *then}]
  - metadata: {namespace: shop, name: login-secret}
    spec: {source: *login, whole: true, replicas: 1, clusters: *one}
    status: *ready
  - metadata: {namespace: shop, name: migrate-job}
    spec:
      source: {apiVersion: batch/v1, kind: Job, namespace: shop, name: migrate}
      policy: *shop
      whole: true
      finished: {cluster: a}
      replicas: 1
      clusters: *one
    status:
      clusters: *up
      conditions: [{type: Ready, status: "True", reason: Finished, lastTransitionTime: *then}]
  - metadata: {namespace: shop, name: old-deployment}
    spec:
      source: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: old}
      policy: {kind: PropagationPolicy, name: gone}
      released: true
      replicas: 1
      clusters: *one
    status:
      clusters: *up
      conditions: [{type: Ready, status: "False", reason: NotSelected, message: no policy selects the source, lastTransitionTime: *then}]
  - metadata: {namespace: shop, name: settings-configmap}
    spec: {source: &settings {apiVersion: v1, kind: ConfigMap, namespace: shop, name: settings}, whole: true, replicas: 1, clusters: *one}
    status:
      conditions:
        - {type: Ready, status: "False", reason: Conflict, message: "a: it already exists", lastTransitionTime: *then}
        - {type: Stalled, status: "True", reason: Conflict, lastTransitionTime: *then}
  - metadata: {namespace: shop, name: web-deployment}
    spec:
      source: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
      sourceGeneration: 1
      policy: *shop
      companions: [*settings]
      revision: r2
      rollout: {stable: r1, stage: canary, readySince: "2026-01-01T11:57:12Z"}
      replicas: 4
      clusters: [{name: a, replicas: 2, revision: r1}, {name: b, replicas: 2}]
    status:
      clusters: [{name: a, state: Ready, readyReplicas: 2}, {name: b, state: Ready, readyReplicas: 2}]
      conditions: [{type: Ready, status: "False", reason: RollingOut, message: stage "canary" is soaking, lastTransitionTime: *then}]
