package placement

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const defaultSpreadClusters = 3

// Rules is a Placement made ready for the planner.
type Rules struct {
	v1alpha1.Placement

	// Hash changes when the replicas ought to be divided afresh. Tolerations
	// and timers are left out of it, since editing them asks for no move.
	Hash string

	names       sets.Set[string]
	selector    labels.Selector // nil for any
	weights     map[string]int32
	spread      int
	maxClusters int
	constraints []constraint
}

// Compile checks a Placement and fills in its defaults.
func Compile(p v1alpha1.Placement) (*Rules, error) {
	if p.PlacementStrategy == "" {
		p.PlacementStrategy = v1alpha1.Spread
	}
	r := &Rules{
		Placement:   p,
		names:       sets.New(p.ClusterNames...),
		weights:     map[string]int32{},
		spread:      int(ptr.Deref(p.SpreadClusters, defaultSpreadClusters)),
		maxClusters: int(ptr.Deref(p.MaxClusters, math.MaxInt32)),
	}
	if p.ClusterSelector != nil {
		var err error
		if r.selector, err = metav1.LabelSelectorAsSelector(p.ClusterSelector); err != nil {
			return nil, fmt.Errorf("clusterSelector: %w", err)
		}
	}
	for _, entry := range slices.Backward(p.Weights) {
		for _, name := range entry.ClusterNames {
			r.weights[name] = entry.Weight
		}
	}
	constraints := slices.SortedFunc(slices.Values(p.SpreadConstraints), func(a, b v1alpha1.SpreadConstraint) int {
		return strings.Compare(a.TopologyKey, b.TopologyKey)
	})
	for _, c := range constraints {
		k := compileConstraint(c)
		if k.maxGroups < max(k.minGroups, 1) {
			return nil, fmt.Errorf("spreadConstraints: %s allows too few groups", k.tooMany)
		}
		r.constraints, r.spread = append(r.constraints, k), max(r.spread, k.minGroups)
	}

	// Bindings store this hash: a change to what it covers moves every workload.
	division, err := json.Marshal(v1alpha1.Placement{
		RegionPreference:  p.RegionPreference,
		ClusterNames:      sets.List(r.names),
		ClusterSelector:   p.ClusterSelector,
		PlacementStrategy: p.PlacementStrategy,
		SpreadClusters:    p.SpreadClusters,
		Weights:           p.Weights,
		MaxClusters:       p.MaxClusters,
		SpreadConstraints: constraints,
		AllOrNothing:      p.AllOrNothing,
	})
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(division)
	r.Hash = hex.EncodeToString(sum[:6])
	return r, nil
}

// Exclusion returns the rule that keeps objects of a namespace out of a
// cluster whatever its health and room, or Eligible.
func (r *Rules) Exclusion(c *Cluster, namespace string) Reason {
	switch {
	case len(r.names) > 0 && !r.names.Has(c.Name):
		return NotNamed
	case c.Unregistered:
		return Eligible
	case len(r.RegionPreference) > 0 && !slices.Contains(r.RegionPreference, c.Region):
		return OutsideRegions
	case r.selector != nil && !r.selector.Matches(labels.Set(c.Labels)):
		return NotSelected
	case !AllowsNamespace(c.AllowedNamespaces, namespace):
		return NamespaceNotAllowed
	case !r.groups(c):
		return MissingLabel
	}
	return Eligible
}

// untolerated reports whether a cluster has a taint of the effect that the rules do not tolerate.
func (r *Rules) untolerated(c *Cluster, effect v1alpha1.TaintEffect) bool {
	return slices.ContainsFunc(c.Taints, func(taint v1alpha1.Taint) bool {
		return taint.Effect == effect && !taint.ToleratedBy(r.Tolerations)
	})
}

// Bounded reports whether the rules may keep an eligible cluster out, because others have the places.
func (r *Rules) Bounded() bool {
	return r.MaxClusters != nil || slices.ContainsFunc(r.SpreadConstraints, func(c v1alpha1.SpreadConstraint) bool { return c.MaxGroups != nil })
}

// groups reports whether a cluster is in a group of every spread constraint.
func (r *Rules) groups(c *Cluster) bool {
	for i := range r.constraints {
		if _, has := c.Labels[r.constraints[i].key]; !has {
			return false
		}
	}
	return true
}

// AllowsNamespace applies a registration's allowedNamespaces. A cluster-scoped
// object, whose namespace is empty, is always allowed.
func AllowsNamespace(allowed []string, namespace string) bool {
	switch {
	case namespace == "" || slices.Contains(allowed, namespace):
		return true
	case namespace == v1alpha1.SystemNamespace || strings.HasPrefix(namespace, "kube-"):
		return false
	}
	return len(allowed) == 0 || slices.ContainsFunc(allowed, func(pattern string) bool {
		prefix, isPattern := strings.CutSuffix(pattern, "*")
		return isPattern && strings.HasPrefix(namespace, prefix)
	})
}
