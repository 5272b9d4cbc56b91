package view

import (
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
)

// Workloads is the page that lists what is placed.
type Workloads struct {
	Rows List[*Row] `json:"rows"`
	// Any is set if there is a row without the filters, whose choices follow.
	Any        bool     `json:"any"`
	Namespaces []string `json:"namespaces"`
	Kinds      []string `json:"kinds"`
	Clusters   []string `json:"clusters"`
	// Gap is set if what policies place is hidden from the user.
	Gap *Gap `json:"gap,omitempty"`
}

// states are the values of the filter "state".
var states = map[string][]Tone{"attention": {Bad, Warn}, "changing": {Busy}, "ready": {Good}}

// Workloads returns the rows that pass the filters q, namespace, kind, cluster, state and policy.
// Companions show only to one who searches, or asks for their kind.
func (s *State) Workloads(query url.Values) *Workloads {
	namespaces, kinds := sets.New[string](), sets.New[string]()
	clusters := sets.New(mapped(s.clusters, func(c status.Cluster) string { return c.Name })...)
	words, kind, cluster, tones := strings.Fields(strings.ToLower(query.Get("q"))), query.Get("kind"), query.Get("cluster"), states[query.Get("state")]
	namespace, policy := query.Get("namespace"), query.Get("policy")
	rows := filtered(s.rows, func(r *Row) bool {
		namespaces.Insert(r.Object.Namespace)
		kinds.Insert(r.Object.Kind)
		for _, p := range r.Placements {
			clusters.Insert(p.ClusterName)
		}
		return (r.prominent() || kind != "" || len(words) > 0) &&
			(namespace == "" || namespace == r.Object.Namespace) && (kind == "" || kind == r.Object.Kind) &&
			(cluster == "" || r.runsIn(cluster)) && (tones == nil || slices.Contains(tones, r.Tone)) &&
			(policy == "" || r.Policy != nil && policy == r.Policy.String()) &&
			!slices.ContainsFunc(words, func(word string) bool {
				return !strings.Contains(strings.ToLower(r.Object.String()+" "+r.Reason), word)
			})
	})
	return &Workloads{
		Rows: paged(rows, query, "page"), Any: len(s.rows) > 0, Gap: s.forbidden(fleet.Bindings),
		Namespaces: sets.List(namespaces.Delete("")), Kinds: sets.List(kinds), Clusters: sets.List(clusters),
	}
}
