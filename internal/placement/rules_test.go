package placement

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Bindings store the hash. If one of these changes, an upgrade divides every workload afresh.
func TestHashIsPinned(t *testing.T) {
	const defaults = "ab045538cac9"
	for name, e := range map[string]struct {
		rules v1alpha1.Placement
		want  string
	}{
		"defaults":             {want: defaults},
		"the default strategy": {v1alpha1.Placement{PlacementStrategy: v1alpha1.Spread}, defaults},
		"tolerations and timers": {v1alpha1.Placement{
			Tolerations: []v1alpha1.Toleration{{Key: "k"}}, Failover: &v1alpha1.Failover{Trigger: v1alpha1.Trigger{Enabled: new(false)}}, Failback: &v1alpha1.Trigger{Enabled: new(false)},
		}, defaults},
		"names":            {v1alpha1.Placement{ClusterNames: []string{"a", "b"}}, "0196853cc7da"},
		"names, reordered": {v1alpha1.Placement{ClusterNames: []string{"b", "a"}}, "0196853cc7da"},
		"every other field": {v1alpha1.Placement{
			RegionPreference:  []string{"west", "east"},
			ClusterSelector:   &metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}},
			PlacementStrategy: v1alpha1.Weighted, Weights: []v1alpha1.Weight{weight(2, "a")},
			SpreadClusters: new(int32(2)), MaxClusters: new(int32(4)),
		}, "731a1d5f7a2f"},
	} {
		if got := compile(t, e.rules).Hash; got != e.want {
			t.Errorf("%s: hash %s, want %s", name, got, e.want)
		}
	}
}

func TestConstraintsAndAllOrNothingChangeTheHash(t *testing.T) {
	hash := func(all bool, constraints ...v1alpha1.SpreadConstraint) string {
		return compile(t, v1alpha1.Placement{AllOrNothing: all, SpreadConstraints: constraints}).Hash
	}
	regions, zones := over(region, 2, 0, 0), over(zone, 0, 3, 1)
	if hash(true) == hash(false) || hash(false, regions) == hash(false) || hash(false, regions) == hash(false, zones) {
		t.Error("different rules have the same hash")
	}
	if hash(false, regions, zones) != hash(false, zones, regions) {
		t.Error("the order of the constraints changes the hash")
	}
}

func TestCompileNamesAConstraintThatNothingCouldMeet(t *testing.T) {
	_, err := Compile(v1alpha1.Placement{SpreadConstraints: []v1alpha1.SpreadConstraint{over(zone, 3, 2, 0)}})
	if err == nil || !strings.HasPrefix(err.Error(), "spreadConstraints: maxGroups 2 by "+zone) {
		t.Errorf("got %v, want an error about maxGroups", err)
	}
}

func TestCompileNamesABadSelector(t *testing.T) {
	_, err := Compile(v1alpha1.Placement{ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"not a key": "x"}}})
	if err == nil || !strings.HasPrefix(err.Error(), "clusterSelector: ") {
		t.Errorf("got %v, want an error about clusterSelector", err)
	}
}

func TestAllowsNamespace(t *testing.T) {
	for _, e := range []struct {
		allowed, namespace string
		want               bool
	}{
		{"", "shop", true},
		{"", "kube-system", false},
		{"", "atoll-system", false},
		{"*", "kube-public", false},
		{"kube-*", "kube-system", false},
		{"kube-system", "kube-system", true},
		{"shop team-*", "team-a", true},
		{"shop team-*", "shopping", false},
		{"shop", "", true},
	} {
		if got := AllowsNamespace(strings.Fields(e.allowed), e.namespace); got != e.want {
			t.Errorf("[%s] allows %q: %t, want %t", e.allowed, e.namespace, got, e.want)
		}
	}
}
