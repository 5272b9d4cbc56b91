package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func assertSuspended(t *testing.T, d *Demand, want string) {
	t.Helper()
	var suspend v1alpha1.Suspend
	if err := yaml.UnmarshalStrict([]byte("{"+want+"}"), &suspend); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(suspend, d.Suspend, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the suspension (-want +got):\n%s", diff)
	}
}

func TestAWorkloadsSuspension(t *testing.T) {
	plain := demandOf(t, "image: nginx")
	for name, e := range map[string]struct{ annotations, spec, want, heldBy, invalid string }{
		"none":               {},
		"by the spec":        {spec: "suspend: {scheduling: true, deliveryTo: [b, a]}", want: "scheduling: true, deliveryTo: [a, b]"},
		"by a queue":         {annotations: "atoll.io/hold: kueue", want: "scheduling: true", heldBy: "kueue"},
		"by a nameless hold": {annotations: "atoll.io/hold: ''", want: "scheduling: true"},
		"by both":            {annotations: "atoll.io/hold-delivery: 'c, a'", spec: "suspend: {deliveryTo: [a]}", want: "deliveryTo: [a, c]"},
		"everywhere":         {annotations: "atoll.io/hold-delivery: '*'", spec: "suspend: {deliveryTo: [a]}", want: "delivery: true"},
		"by a mistake":       {annotations: "atoll.io/hold-delivery: 'a;b'", want: "delivery: true", invalid: `has "a;b"`},
		"beside a mistake": {
			annotations: "atoll.io/hold: kueue", spec: "resources: {cpu: lots}, suspend: {delivery: true}",
			want: "scheduling: true, delivery: true", heldBy: "kueue", invalid: "quantities must match",
		},
	} {
		t.Run(name, func(t *testing.T) {
			object := parse(t, fmt.Sprintf("{apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, metadata: {name: web, namespace: shop, annotations: {%s}}, spec: {image: nginx, %s}}", e.annotations, e.spec))
			d := demandFor(t, catalogOf(object), object)
			assertSuspended(t, d, e.want)
			if d.HeldBy != e.heldBy || (d.Invalid != nil) != (e.invalid != "") || !strings.Contains(fmt.Sprint(d.Invalid), e.invalid) {
				t.Fatalf("it is held by %q, and invalid for %v", d.HeldBy, d.Invalid)
			}
			if d.Invalid == nil && (d.Manifest.Revision != plain.Manifest.Revision || d.Rules.Hash != plain.Rules.Hash) {
				t.Error("suspending made a new revision or a new division")
			}
		})
	}
}

func settings(t *testing.T, annotations string) *unstructured.Unstructured {
	return parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop, annotations: {"+annotations+"}}}")
}

// selecting gives a catalog the policy "all", which selects ConfigMaps.
func selecting(c *Catalog, suspend *v1alpha1.Suspend) v1alpha1.PolicyReference {
	p := &policy{id: policyID{v1alpha1.PolicyReference{Kind: "PropagationPolicy", Name: "all"}, "shop"}}
	readPropagation(p, nil, v1alpha1.PropagationPolicySpec{
		ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: "v1", Kind: "ConfigMap"}},
		Placement:         v1alpha1.Placement{Suspend: suspend},
	})
	c.policies.swap(p.id, func(*policy) *policy { return p })
	return p.id.PolicyReference
}

func TestAnObjectsHoldJoinsItsPolicysAndStaysOnTheHub(t *testing.T) {
	demandWith := func(object *unstructured.Unstructured) *Demand {
		c := catalogOf(object)
		selecting(c, &v1alpha1.Suspend{DeliverySuspension: v1alpha1.DeliverySuspension{DeliveryTo: []string{"a"}}})
		return demandFor(t, c, object)
	}
	free, held := demandWith(settings(t, "")), demandWith(settings(t, "atoll.io/hold: kueue, atoll.io/hold-delivery: b"))
	assertSuspended(t, free, "deliveryTo: [a]")
	assertSuspended(t, held, "scheduling: true, deliveryTo: [a, b]")
	if held.Invalid != nil || held.Manifest.Revision != free.Manifest.Revision {
		t.Errorf("members would get %s: %v", held.Manifest.JSON, held.Invalid)
	}
	if asksTheSame(free.Object, held.Object) {
		t.Error("the hold would go unnoticed")
	}
}

func TestACompanionIsSuspendedWhereAllItsUsersAre(t *testing.T) {
	object := settings(t, "")
	c := catalogOf(object)
	use := func(name string, policy *v1alpha1.PolicyReference, suspended v1alpha1.DeliverySuspension, clusters ...string) {
		user := &v1alpha1.ResourceBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
			Spec:       v1alpha1.ResourceBindingSpec{Policy: policy, Suspended: suspended, Companions: []v1alpha1.ObjectReference{referenceTo(object)}},
		}
		for _, cluster := range clusters {
			user.Spec.Clusters = append(user.Spec.Clusters, v1alpha1.Assignment{Name: cluster, Replicas: 1})
		}
		c.users.update(nil, user)
	}
	c.watches.want(object.GroupVersionKind())
	use("web", nil, v1alpha1.DeliverySuspension{Delivery: true}, "a", "b", "c")
	assertSuspended(t, demandFor(t, c, object), "deliveryTo: [a, b, c]")
	use("api", nil, v1alpha1.DeliverySuspension{DeliveryTo: []string{"c", "e"}}, "b", "c", "d")
	assertSuspended(t, demandFor(t, c, object), "deliveryTo: [a, c]")

	// Under the policy of one user, it must still follow the others.
	policy := selecting(c, &v1alpha1.Suspend{Scheduling: true, DeliverySuspension: v1alpha1.DeliverySuspension{DeliveryTo: []string{"d"}}})
	use("web", &policy, v1alpha1.DeliverySuspension{DeliveryTo: []string{"d"}}, "a")
	assertSuspended(t, demandFor(t, c, object), "deliveryTo: [c, d]")
}
