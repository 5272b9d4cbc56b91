package rebalance

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Role is a workload's part in rebalancing.
type Role string

// The roles.
const (
	Starved    Role = "Starved"
	Spare      Role = "Spare"
	PassedOver Role = "PassedOver"
)

// Finding is what a pass has found of one workload. Its JSON is stored in snapshots, so fields may be added but never changed.
type Finding struct {
	v1alpha1.WorkloadReference `json:",inline"`

	Policy   string `json:"policy,omitempty"`
	Replicas int32  `json:"replicas"`
	Role     Role   `json:"role"`
	// Cause is set for a starved workload.
	Cause v1alpha1.Saturation `json:"cause,omitempty"`
	// Evidence is what makes it starved, or gives it spare.
	Evidence string `json:"evidence,omitempty"`
	// Reason is why it neither gives nor receives now, if it does not.
	Reason Reason `json:"reason,omitzero"`

	// These are of one replica. Used is the recent median, and High the P95 of CPU and the peak of memory.
	Requested corev1.ResourceList `json:"requested,omitempty"`
	Used      corev1.ResourceList `json:"used,omitempty"`
	High      corev1.ResourceList `json:"high,omitempty"`
	Need      corev1.ResourceList `json:"need,omitempty"`
	Spare     corev1.ResourceList `json:"spare,omitempty"`
}

// Reason is why a workload is left alone. The zero value is none.
type Reason struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r Reason) holds() bool { return r.Code != "" }

// The codes of reasons.
const (
	NotSelected     = "NotSelected"
	OptedOut        = "OptedOut"
	Unsupported     = "Unsupported"
	Suspended       = "Suspended"
	Unsettled       = "Unsettled"
	InPlan          = "InPlan"
	CoolingDown     = "CoolingDown"
	Reverted        = "Reverted"
	Undone          = "Undone"
	RolledBack      = "RolledBack"
	NoMetrics       = "NoMetrics"
	ShortHistory    = "ShortHistory"
	Unhealthy       = "Unhealthy"
	UnderPressure   = "UnderPressure"
	RecentlyGrown   = "RecentlyGrown"
	NoSpare         = "NoSpare"
	NoRoomToRollOut = "NoRoomToRollOut"
	Capped          = "Capped"
	NoDonors        = "NoDonors"
	NoRoom          = "NoRoom"
	OverQuota       = "OverQuota"
)

// Report is the outcome of the latest pass over one member. Its JSON is stored in snapshots too.
type Report struct {
	// Problem is why there is no evidence, and so no finding of spare.
	Problem Reason `json:"problem,omitzero"`
	// PartialHistory is set if only the pods that still run have one.
	PartialHistory bool `json:"partialHistory,omitempty"`
	// Used is by all of the member's containers. It is unset if that is not known.
	Used     corev1.ResourceList `json:"used,omitempty"`
	Findings []Finding           `json:"findings,omitempty"`
}

// Within returns the report as a tenant may see it. The names of plans and the causes of problems may tell of others.
func (r *Report) Within(visible func(namespace string) bool) *Report {
	seen := &Report{PartialHistory: r.PartialHistory, Used: r.Used}
	if r.Problem.holds() {
		seen.Problem = Reason{r.Problem.Code, "its usage is not known"}
	}
	for _, f := range r.Findings {
		if slices.Contains([]string{InPlan, Reverted, Undone, RolledBack, NoMetrics}, f.Reason.Code) {
			f.Reason.Message = "an operator of the fleet can say more"
		}
		if visible(f.Namespace) {
			seen.Findings = append(seen.Findings, f)
		}
	}
	return seen
}

// Reclaimable sums the spare of all replicas.
func (r *Report) Reclaimable() (sum Amounts) {
	for _, f := range r.Findings {
		sum = sum.Plus(int64(f.Replicas), AmountsOf(f.Spare))
	}
	return sum
}

func (w *Workload) finding() Finding {
	f := Finding{WorkloadReference: w.WorkloadReference, Replicas: w.Replicas, Role: PassedOver, Requested: w.Footprint.List()}
	if w.Policy != nil {
		f.Policy = w.Policy.Name
	}
	var used, high Amounts
	for _, c := range w.Containers {
		for _, r := range Resources {
			s := w.series(c, r)
			used[r], high[r] = used[r]+s.Median, high[r]+r.high(s)
		}
	}
	f.Used, f.High = used.List(), high.List()
	return f
}
