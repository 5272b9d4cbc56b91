package source

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func propagation(namespace, name string, spec v1alpha1.PropagationPolicySpec) *policy {
	p := &policy{id: policyID{v1alpha1.PolicyReference{Kind: "PropagationPolicy", Name: name}, namespace}}
	if namespace == "" {
		p.id.Kind = "ClusterPropagationPolicy"
	}
	readPropagation(p, nil, spec)
	return p
}

func (c *Catalog) add(p *policy) { c.policies.swap(p.id, func(*policy) *policy { return p }) }

func TestTheContestHasOneOrder(t *testing.T) {
	object := parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop, labels: {app: web}}}")
	byKind := v1alpha1.ResourceSelector{APIVersion: "v1", Kind: "ConfigMap"}
	byName, byLabel, another := byKind, byKind, byKind
	byName.Name, another.Name = "web", "db"
	byLabel.LabelSelector = &metav1.LabelSelector{MatchLabels: object.GetLabels()}
	bidder := func(namespace, name string, priority int32, selectors ...v1alpha1.ResourceSelector) *policy {
		return propagation(namespace, name, v1alpha1.PropagationPolicySpec{Priority: priority, ResourceSelectors: selectors})
	}
	want := []*policy{
		bidder("", "z-priority-comes-first", 1, byKind),
		bidder("", "y-then-its-closest-selector", 0, byKind, byName),
		bidder("shop", "x-labels", 0, byLabel),
		bidder("shop", "v-then-the-namespace", 0, byKind),
		bidder("shop", "w-then-the-name", 0, byKind),
		bidder("", "v-then-the-namespace", 0, byKind),
		bidder("shop", "a-below-zero", -1, byName),
	}
	bystanders := []*policy{bidder("bank", "another-namespace", 9, byName), bidder("shop", "another-object", 9, another)}

	rapid.Check(t, func(t *rapid.T) {
		c := catalogOf(object)
		for _, p := range rapid.Permutation(slices.Concat(want, bystanders)).Draw(t, "arrival") {
			c.add(p)
		}
		id := idOf(referenceTo(object))
		versions, _ := c.versions(id.GroupKind)
		bids := c.contest(id, versions)
		if !slices.EqualFunc(bids, want, func(b bid, p *policy) bool { return b.policy == p }) {
			for _, b := range bids {
				t.Log(b.id.Namespace, b.id.Name)
			}
			t.Fatal("the bids are out of order")
		}
	})
}

func TestWhatAPolicyTakes(t *testing.T) {
	for text, want := range map[string]struct{ byKind, byName bool }{
		"kind: ConfigMap, metadata: {namespace: shop, name: web}":                                {true, true},
		"kind: ConfigMap, metadata: {namespace: shop, name: kube-root-ca.crt}":                   {false, true},
		"kind: ConfigMap, metadata: {namespace: kube-system, name: web}":                         {false, true},
		"kind: Secret, type: helm.sh/release.v1, metadata: {namespace: shop, name: web}":         {false, true},
		"kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {atoll.io/hub: hub-1}}": {false, false},
		"kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {atoll.io/hub: hub-2}}": {true, true},
		"kind: Event, metadata: {namespace: shop, name: web}":                                    {false, false},
	} {
		object := parse(t, "{apiVersion: v1, "+text+"}")
		for name, want := range map[string]bool{"": want.byKind, object.GetName(): want.byName} {
			c := catalogOf(object)
			c.add(propagation("", "all", v1alpha1.PropagationPolicySpec{
				ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: "v1", Kind: object.GetKind(), Name: name}},
			}))
			if taken := demandFor(t, c, object) != nil; taken != want {
				t.Errorf("%s, by the name %q: taken is %t", text, name, taken)
			}
		}
	}
}

func TestRulesAreFittedToTheKind(t *testing.T) {
	const pod = "template: {spec: {restartPolicy: Never, containers: [{name: a}]}}"
	type traits struct {
		strategy       v1alpha1.PlacementStrategy
		anchored, once bool
	}
	timer := v1alpha1.Placement{Failover: &v1alpha1.Failover{Trigger: v1alpha1.Trigger{After: &metav1.Duration{}}}}
	for name, e := range map[string]struct {
		object    string
		placement v1alpha1.Placement
		want      traits
	}{
		"stateless":             {"apiVersion: apps/v1, kind: Deployment, spec: {" + pod + "}", timer, traits{strategy: v1alpha1.Spread}},
		"a timer is no consent": {"apiVersion: apps/v1, kind: StatefulSet, spec: {" + pod + "}", timer, traits{strategy: v1alpha1.Spread, anchored: true}},
		"consent": {
			"apiVersion: apps/v1, kind: StatefulSet, spec: {" + pod + "}",
			v1alpha1.Placement{Failover: &v1alpha1.Failover{Trigger: v1alpha1.Trigger{Enabled: new(true)}}}, traits{strategy: v1alpha1.Spread},
		},
		"a Job is not duplicated": {
			"apiVersion: batch/v1, kind: Job, spec: {" + pod + "}",
			v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate}, traits{v1alpha1.Spread, true, true},
		},
		"no replicas": {"apiVersion: v1, kind: ConfigMap", v1alpha1.Placement{PlacementStrategy: v1alpha1.BinPack}, traits{strategy: v1alpha1.Duplicate}},
	} {
		object := parse(t, "{metadata: {namespace: shop, name: web}, "+e.object+"}")
		c := catalogOf(object)
		c.add(propagation("shop", "all", v1alpha1.PropagationPolicySpec{
			ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()}}, Placement: e.placement,
		}))
		d := demandFor(t, c, object)
		if d.Invalid != nil {
			t.Fatalf("%s: %v", name, d.Invalid)
		}
		if got := (traits{d.Rules.PlacementStrategy, d.Anchored, d.Needs.Once}); got != e.want {
			t.Errorf("%s: got %+v, want %+v", name, got, e.want)
		}
	}
}
