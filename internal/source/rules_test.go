package source

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestSpreadConstraintsAreFittedToTheKind(t *testing.T) {
	const pod = "spec: {template: {spec: {containers: [{name: a}]}}}"
	bounded := []v1alpha1.SpreadConstraint{{TopologyKey: "rack", MaxGroups: new(int32(2))}}
	even := []v1alpha1.SpreadConstraint{{TopologyKey: "rack", MaxGroups: new(int32(2)), MaxSkew: new(int32(1))}}
	for name, e := range map[string]struct {
		object       string
		strategy     v1alpha1.PlacementStrategy
		stated, want []v1alpha1.SpreadConstraint
	}{
		"replicas keep them":                 {"apiVersion: apps/v1, kind: Deployment, " + pod, v1alpha1.Spread, even, even},
		"stateful ones fail back for a skew": {"apiVersion: apps/v1, kind: StatefulSet, " + pod, v1alpha1.Spread, even, even},
		"copies have no skew":                {"apiVersion: apps/v1, kind: DaemonSet, " + pod, v1alpha1.Spread, even, bounded},
		"support goes everywhere":            {"apiVersion: v1, kind: ConfigMap", v1alpha1.Spread, even, nil},
		"unless it is duplicated":            {"apiVersion: v1, kind: ConfigMap", v1alpha1.Duplicate, bounded, bounded},
	} {
		object := parse(t, "{metadata: {namespace: shop, name: web}, "+e.object+"}")
		c := catalogOf(object)
		c.add(propagation("shop", "all", v1alpha1.PropagationPolicySpec{
			ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()}},
			Placement: v1alpha1.Placement{
				PlacementStrategy: e.strategy, SpreadConstraints: e.stated, Failover: &v1alpha1.Failover{Trigger: v1alpha1.Trigger{Enabled: new(true)}},
			},
		}))
		d := demandFor(t, c, object)
		if d.Invalid != nil {
			t.Fatalf("%s: %v", name, d.Invalid)
		}
		if diff := cmp.Diff(e.want, d.Rules.SpreadConstraints); diff != "" || d.Rules.Failback != nil {
			t.Errorf("%s: failback is %v, and the constraints (-want +got):\n%s", name, d.Rules.Failback, diff)
		}
	}
}
