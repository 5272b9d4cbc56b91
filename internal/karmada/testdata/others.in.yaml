apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: widget}
spec:
  target: {apiVersion: example.com/v1, kind: Widget}
  customizations:
    healthInterpretation:
      luaScript: |
        function InterpretHealth(observedObj)
          return observedObj.status.ok
        end
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}}
---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: paris}}
---
{apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, metadata: {name: web}}
---
{replicas: 3}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: everything}
spec:
  overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: bad-name}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Service}]
  targetCluster: {clusterNames: [Paris]}
  overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}
