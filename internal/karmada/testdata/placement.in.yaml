apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: duplicated, namespace: shop, labels: {team: web}}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
  priority: 5
  propagateDeps: true
  preemption: Always
  schedulerName: default-scheduler
  conflictResolution: Overwrite
  preserveResourcesOnDeletion: true
  failover: {cluster: {purgeMode: Gracefully}}
  placement:
    clusterAffinity:
      clusterNames: [paris, rome, oslo, rome]
      exclude: [oslo]
      labelSelector: {matchLabels: {env: prod}}
      fieldSelector: {matchExpressions: [{key: provider, operator: In, values: [metal]}]}
    spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 2}]
    clusterTolerations:
      - {key: gpu, operator: Exists, value: big, effect: NoSchedule}
      - {key: cluster.karmada.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: weighted}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet, namespace: db}]
  placement:
    clusterAffinity: {exclude: [oslo]}
    spreadConstraints: [{maxGroups: 1}]
    replicaScheduling:
      weightPreference:
        staticWeightList:
          - {targetCluster: {clusterNames: [paris, rome]}, weight: 1}
          - {targetCluster: {clusterNames: [rome]}, weight: 3}
          - {targetCluster: {labelSelector: {matchLabels: {size: big}}}, weight: 9}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: dynamic}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    spreadConstraints:
      - {spreadByField: region, minGroups: 2}
      - {spreadByField: cluster, minGroups: 2, maxGroups: 4}
    replicaScheduling: {replicaSchedulingType: Divided, weightPreference: {dynamicWeight: AvailableReplicas}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: backup}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    clusterAffinities:
      - {affinityName: main, clusterNames: [paris, rome]}
      - {affinityName: spare, clusterNames: [oslo]}
    replicaScheduling: {replicaSchedulingType: Divided}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: aggregated}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    clusterAffinities:
      - {affinityName: near, fieldSelector: {matchExpressions: [{key: region, operator: In, values: [eu]}]}}
      - {affinityName: far, fieldSelector: {matchExpressions: [{key: region, operator: In, values: [us]}]}}
    replicaScheduling: {replicaDivisionPreference: Aggregated}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: exported
  namespace: shop
  resourceVersion: "7"
  labels: {propagationpolicy.karmada.io/permanent-id: a}
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: Secret, namespace: bank}
    - {apiVersion: v1, kind: Service, name: web, labelSelector: {matchLabels: {a: b}}}
  propagateDeps: false
  preemption: Never
  dependentOverrides: [mirror]
  schedulerName: mine
  schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: high}
  activationPreference: Lazy
  suspension: {dispatching: true, dispatchingOnClusters: {clusterNames: [rome]}}
  failover:
    application: {decisionConditions: {tolerationSeconds: 60}}
    cluster: {purgeMode: Directly, statePreservation: {rules: []}}
  placement:
    clusterAfinity: {}
    workloadAffinity: {affinity: {groupByLabelKey: app}}
    clusterTolerations: [{key: spot, value: "yes", effect: NoExecute, tolerationSeconds: 5}]
    clusterAffinities:
      - {affinityName: main, clusterNames: [paris]}
      - {affinityName: spare, clusterNames: [oslo]}
