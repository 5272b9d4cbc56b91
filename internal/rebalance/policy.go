package rebalance

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Policy is the rules of a RebalancePolicy.
type Policy struct {
	Name                                         string
	Auto                                         bool
	Moves                                        [resources]bool
	History, SustainedFor, Cooldown, StepTimeout time.Duration
	StepPercent                                  int64
	Minimums                                     Amounts
}

// NewPolicy reads a spec, with the schema's defaults for what it leaves out.
func NewPolicy(name string, spec *v1alpha1.RebalancePolicySpec) *Policy {
	or := func(d *metav1.Duration, otherwise time.Duration) time.Duration {
		return cmp.Or(d, &metav1.Duration{Duration: otherwise}).Duration
	}
	p := &Policy{
		Name:         name,
		Auto:         spec.Mode == v1alpha1.RebalanceAuto,
		History:      or(spec.History, 7*24*time.Hour),
		SustainedFor: or(spec.SustainedFor, 10*time.Minute),
		Cooldown:     or(spec.Cooldown, 30*time.Minute),
		StepTimeout:  or(spec.StepTimeout, 10*time.Minute),
		StepPercent:  int64(cmp.Or(spec.MaxStepPercent, 10)),
		Minimums:     Amounts{CPU: 25, Memory: 64 * mebibyte},
	}
	for _, r := range Resources {
		p.Moves[r] = len(spec.Resources) == 0 || slices.Contains(spec.Resources, r.Name())
		if least, given := spec.Minimums[r.Name()]; given {
			p.Minimums[r] = max(r.unit(), r.Amount(least)) // No request at all would change the QoS class.
		}
	}
	return p
}

// stride returns the most by which one step may change a request.
func (p *Policy) stride(r Resource, request int64) int64 {
	return request * p.StepPercent / 100 / r.unit() * r.unit()
}
