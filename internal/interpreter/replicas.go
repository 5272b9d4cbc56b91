package interpreter

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// replicated is what Deployments, StatefulSets and ReplicaSets have in common.
type replicated struct{ templated }

func (replicated) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	replicas, err := countAt(manifest.Object, 1, "spec", "replicas")
	if err != nil {
		return Needs{}, err
	}
	template, err := read[corev1.PodTemplateSpec](manifest.Object, "spec", "template")
	return podNeeds(manifest, Divisible, replicas, &template), err
}

func (replicated) Revise(manifest *unstructured.Unstructured, replicas int32) (*unstructured.Unstructured, error) {
	return withCount(manifest, replicas, "spec", "replicas")
}

// counts are the pods of one copy, or of all.
type counts struct {
	// Wanted is the count in the spec.
	Wanted    int32 `json:"wanted,omitempty"`
	Replicas  int32 `json:"replicas,omitempty"`
	Updated   int32 `json:"updated,omitempty"`
	Ready     int32 `json:"ready,omitempty"`
	Available int32 `json:"available,omitempty"`
}

func allOf(n int32) counts { return counts{Wanted: n, Replicas: n, Updated: n, Ready: n, Available: n} }

// observeCounts completes the observation of a Divisible copy.
func observeCounts(o Observation, c counts) (Observation, error) {
	o.Ready = c.Ready
	if o.Observed {
		o.Serving = c.Available
	}
	return reporting(o, c)
}

// credit returns a copy's counts as far as they go towards a share.
func (c counts) credit(of Copy, share int32) counts {
	if of.done() {
		// An override or an autoscaler may have asked less of it, and it has done that.
		return allOf(share)
	}
	// Pods beyond both the share and the copy's spec are a rollout's old ones, which tools wait out.
	surge := max(0, c.Replicas-max(c.Wanted, share))
	credit := counts{Wanted: share, Replicas: min(c.Replicas, share) + surge}
	if of.Current && of.Observed {
		credit.Updated = min(c.Updated, c.Replicas, share)
	}
	if !of.Silent {
		credit.Ready = min(c.Ready, c.Replicas, share)
		credit.Available = min(c.Available, credit.Ready)
	}
	return credit
}

func (c counts) plus(d counts) counts {
	return counts{c.Wanted + d.Wanted, c.Replicas + d.Replicas, c.Updated + d.Updated, c.Ready + d.Ready, c.Available + d.Available}
}

// worse takes the worse of each count. Too few pods is worse than too many.
func (c counts) worse(d counts) counts {
	worse := counts{c.Wanted, min(c.Replicas, d.Replicas), min(c.Updated, d.Updated), min(c.Ready, d.Ready), min(c.Available, d.Available)}
	if worse.Replicas >= worse.Wanted {
		worse.Replicas = max(c.Replicas, d.Replicas)
	}
	return worse
}

// oneShort takes a pod from counts that look finished. It is for a failure in a
// kind whose tools know none, and must see the present generation and yet not succeed.
func (c counts) oneShort() counts {
	c.Ready = min(c.Ready, max(0, c.Wanted-1))
	c.Available = min(c.Available, c.Ready)
	return c
}

// tally counts the pods of a replicated source.
func tally(source *unstructured.Unstructured, fleet Fleet) (counts, error) {
	wanted, err := countAt(source.Object, 1, "spec", "replicas")
	if err != nil || fleet.ready() {
		return allOf(wanted), err
	}
	reports, err := reportsOf[counts](fleet)
	var total counts
	for i, r := range reports {
		if credit := r.status.credit(r.Copy, r.Share); fleet.Duplicate && i > 0 {
			total = total.worse(credit)
		} else {
			total = total.plus(credit)
		}
	}
	total.Wanted = wanted
	return total, err
}

// lastObserved is the generation that the source's status describes.
func lastObserved(source *unstructured.Unstructured) int64 {
	return at[int64](source.Object, "status", "observedGeneration")
}
