package arbiter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/quota"
)

const (
	defaultPreemptAfter = 2 * time.Minute
	// searchPause bounds the work that a demand which cannot be helped makes of others' comings and goings.
	searchPause = time.Second
	// bindWait is how long a nomination outlasts its placement, if its pods do not show.
	bindWait = 30 * time.Second
	// barLife is how long a nomination keeps less urgent work out of its clusters.
	barLife = 2 * time.Minute
	// nominationRecheck notices a pod that should have gone and has not.
	nominationRecheck = 15 * time.Second
)

// barForNominees keeps a demand from growing where room is being freed for a more
// urgent one. Holding the very nodes is not enough, since kube-scheduler picks the nodes.
// It costs others dearly, so it takes the right to preempt, and does not outwait a slow pod.
func (a *Arbiter) barForNominees(r *Ruling, s *snapshot) {
	for key, nominee := range a.books.read(a.books.nominees) {
		demand, _ := a.Catalog.Demand(key)
		end := nominee.Nomination.Time.Add(barLife)
		if nominee.Priority <= r.Spec.Priority || key == r.Key || demand == nil || !r.now.Before(end) || !quota.Grants(a.Hub.Quotas.In(key.Namespace), demand.PriorityClassName) {
			continue
		}
		r.revisitAt(end)
		for _, cluster := range nominee.Nomination.Clusters {
			s.barred[cluster] = "room is being freed for more urgent work"
		}
	}
}

// nominate returns a demand's nomination: its right to room that pods on their way
// out will leave, and if that is too little, to the room of victims.
func (a *Arbiter) nominate(r *Ruling, s *snapshot, plan placement.Plan) *v1alpha1.Nomination {
	held := r.Spec.Nomination
	if len(s.size.base) == 0 || plan.OverQuota != "" {
		return nil
	}
	c := &contest{Arbiter: a, r: r, snapshot: s, plan: plan, outlasted: a.outlasted(r, s, plan)}
	if c.satisfied(plan) {
		return a.conclude(r, held)
	}
	c.mayPreempt = a.mayPreempt(r)
	if !c.mayPreempt && r.Spec.Priority <= 0 {
		return nil
	}
	r.Parked = true

	next := held
	if until := a.unheeded(r); !until.IsZero() {
		r.revisitAt(until)
	} else if again := a.memo(r.Key).searched.Add(searchPause); held == nil && r.now.Before(again) {
		r.revisitAt(again)
	} else if next = c.search(); next == nil {
		a.memo(r.Key).searched = r.now
	} else if held != nil && len(held.Seats) > 0 && len(next.Victims) == 0 {
		next.Time, next.Victims = held.Time, held.Victims
	}
	if next != nil && len(next.Seats) > 0 {
		r.revisitAt(r.now.Add(nominationRecheck))
		r.Wait = decision.Wait{Reason: v1alpha1.ReasonPreempting, Message: describe(next)}
	}
	return next
}

// conclude keeps the nomination of a demand that has its shares until its pods are on their nodes.
func (a *Arbiter) conclude(r *Ruling, held *v1alpha1.Nomination) *v1alpha1.Nomination {
	switch {
	case held == nil:
		return nil
	case len(held.Seats) > 0:
		held = &v1alpha1.Nomination{Time: stamp(r.now), Clusters: held.Clusters}
	case r.now.Sub(held.Time.Time) > bindWait || !slices.ContainsFunc(held.Clusters, func(cluster string) bool { return a.Ledger.Unseen(cluster, r.Key) > 0 }):
		return nil
	}
	r.revisitAt(r.now.Add(time.Second))
	return held
}

// mayPreempt also has the ruling's wait say why not, where an administrator could change that.
func (a *Arbiter) mayPreempt(r *Ruling) bool {
	class := a.Hub.PriorityClasses.Get(types.NamespacedName{Name: r.Demand.PriorityClassName})
	if class == nil || r.Demand.NeverPreempts || class.PreemptionPolicy != nil && *class.PreemptionPolicy == corev1.PreemptNever {
		return false
	}
	granted := quota.Grants(a.Hub.Quotas.In(r.Key.Namespace), class.Name)
	if !granted && class.Value > 0 && r.Wait.Reason == v1alpha1.ReasonInsufficientCapacity {
		r.Wait.Message += fmt.Sprintf(", and it cannot preempt unless a FleetQuota in %s has %s in allowedPriorityClasses", r.Key.Namespace, class.Name)
	}
	return granted
}

// outlasted returns the lost members whose replicas may preempt by now. None
// may while most of the fleet is silent, when the hub's own network is the suspect.
func (a *Arbiter) outlasted(r *Ruling, s *snapshot, plan placement.Plan) (names []string) {
	if plan.Stranded == 0 {
		return nil
	}
	after := cmp.Or(cmp.Or(r.Demand.Rules.Failover, &v1alpha1.Failover{}).PreemptAfter, &metav1.Duration{Duration: defaultPreemptAfter})
	var silent, registered int
	for _, m := range s.Members {
		if !m.Unregistered {
			if registered++; m.Health != placement.Healthy {
				silent++
			}
		}
		if v := plan.Verdict(m.Name); !v.Evicting || v.Reason != placement.Unhealthy || plan.Shares[m.Name] == 0 {
			continue
		}
		// An outage that the hub shared counts from when it could see again.
		if due := later(m.Since, s.Reconnected).Add(after.Duration); r.now.Before(due) {
			r.revisitAt(due)
		} else {
			names = append(names, m.Name)
		}
	}
	if 2*silent > registered {
		return nil
	}
	return names
}

func later(a, b time.Time) time.Time {
	if a.Before(b) {
		return b
	}
	return a
}

func describe(n *v1alpha1.Nomination) string {
	text := "room is being freed for it in " + strings.Join(n.Clusters, ", ")
	var replicas int32
	for _, victim := range n.Victims {
		replicas += victim.Replicas
	}
	if replicas > 0 {
		text += fmt.Sprintf(", by preempting %d of less urgent workloads' replicas", replicas)
	}
	return text + "; this ends when their pods have gone"
}
