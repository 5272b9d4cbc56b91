package rebalance

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A receiver ends with its usage at 87% of its request, and a donor no higher. It takes 95% to
// be starved and 78% or less to have spare, so neither turns into the other by noise.
const (
	pressingPercent = 95
	throttledShare  = 0.25
	// strainPercent is what a workload is given when something hurts and nothing says how much would cure it.
	// That stops once it uses less than half of its request, when more cannot be what it lacks.
	strainPercent = 20
	// worthwhilePercent is the least growth that is worth a plan.
	worthwhilePercent = 5
)

// hunger is the way in which a workload is starved, and by how much.
type hunger struct {
	// cause is empty unless it has been starved for long enough.
	cause    v1alpha1.Saturation
	evidence []string
	// wants is by resource and container.
	wants [resources][]int64
	// pangs is set if it is starved now, for however long.
	pangs string
}

func (h *hunger) note(cause v1alpha1.Saturation, format string, args ...any) {
	h.cause, h.evidence = cmp.Or(h.cause, cause), append(h.evidence, fmt.Sprintf(format, args...))
}

func (h *hunger) String() string { return strings.Join(h.evidence, "; ") }

func (w *Workload) hunger(now time.Time) *hunger {
	h := &hunger{}
	for _, r := range Resources {
		h.wants[r] = make([]int64, len(w.Containers))
	}
	lasted := func(since time.Time) bool { return !since.IsZero() && now.Sub(since) >= w.Policy.SustainedFor }

	// Larger pods would only be harder to place, so this cause admits no other.
	if w.Unschedulable > 0 {
		if h.pangs = "it has replicas that fit on no node"; lasted(w.UnschedulableSince) {
			h.note(v1alpha1.SaturationUnschedulable, "no node has room for %d of its replicas, of %s CPU and %s each",
				w.Unschedulable, CPU.Format(w.Footprint[CPU]), Memory.Format(w.Footprint[Memory]))
		}
		return h
	}
	if a := w.Autoscaler; a != nil && lasted(a.AtMaxSince) {
		w.backToTarget(h)
	}
	w.pressure(h)
	if w.Usage != nil && len(w.Usage.Breached) > 0 {
		h.note(v1alpha1.SaturationSLOBreached, "it is in breach of the SLO %s", strings.Join(w.Usage.Breached, ", "))
		w.strain(h, func(Container) bool { return true })
	}

	switch a := w.Autoscaler; {
	case a != nil && !a.AtMaxSince.IsZero():
		h.pangs = "its HPA is at its maximum"
	case a != nil && a.Pressed:
		h.pangs = "its HPA sees more load than its target"
	case w.Usage != nil && len(w.Usage.Breaching) > 0:
		h.pangs = "it is in breach of the SLO " + w.Usage.Breaching[0]
	}
	return h
}

// backToTarget asks for what brings each of the autoscaler's utilizations down to its target.
func (w *Workload) backToTarget(h *hunger) {
	over := false
	for _, t := range w.Autoscaler.Targets {
		var lowest, median, requested int64
		r, known := t.Resource, t.Percent > 0
		for _, c := range w.Containers {
			if s := w.series(c, r); t.covers(c) {
				lowest, median, requested, known = lowest+s.Lowest, median+s.Median, requested+c.Request[r], known && s.Recent
			}
		}
		over = over || median*100 > requested*int64(t.Percent)
		// The autoscaler's condition keeps its time when only its reason changes, so the usage must agree.
		if !known || requested == 0 || lowest*100 <= requested*int64(t.Percent) {
			continue
		}
		h.note(v1alpha1.SaturationAtMaxReplicas, "its HPA is at its maximum, with %s at %d%% of the request against a target of %d%%",
			r.Name(), median*100/requested, t.Percent)
		w.share(h.wants[r], t, r.round(float64(median)*100/float64(t.Percent))-requested)
	}
	if !over && w.Usage != nil {
		h.note(v1alpha1.SaturationAtMaxReplicas, "its HPA is at its maximum on a metric that does not depend on requests")
		w.strain(h, func(Container) bool { return true })
	}
}

// share divides a growth among the containers that can be changed, by how far each is over the target.
func (w *Workload) share(wants []int64, t Target, growth int64) {
	r, excess, sum := t.Resource, make([]float64, len(wants)), 0.0
	for i, c := range w.Containers {
		if t.covers(c) && c.Declared[r] > 0 {
			excess[i] = max(1, float64(w.series(c, r).Median)*100/float64(t.Percent)-float64(c.Request[r]))
			sum += excess[i]
		}
	}
	for i := range wants {
		if excess[i] > 0 {
			part := r.down(float64(growth) * excess[i] / sum)
			wants[i], growth, sum = max(wants[i], part), growth-part, sum-excess[i]
		}
	}
}

func (w *Workload) pressure(h *hunger) {
	for i, c := range w.Containers {
		for _, r := range Resources {
			// Under a target on utilization it is for the autoscaler to act, and a larger request would have it scale in.
			s := w.series(c, r)
			if !s.Recent || c.Request[r] == 0 || len(w.targets(r)) > 0 || !w.Policy.Moves[r] {
				continue
			}
			if s.Median*100 >= c.Request[r]*pressingPercent && c.Declared[r] > 0 {
				h.pangs = "its usage presses on its request"
			}
			if s.Lowest*100 >= c.Request[r]*pressingPercent && c.Declared[r] > 0 {
				h.note(v1alpha1.SaturationPressure, "container %s uses %s of its %s of %s", c.Name, r.Format(s.Median), r.Format(c.Request[r]), r.Name())
				h.wants[r][i] = max(h.wants[r][i], r.round(withMargin(s.Median))-c.Request[r])
			}
		}
	}
	throttled := func(c Container) bool {
		return w.Usage != nil && w.Usage.Containers[c.Name].Throttled >= throttledShare
	}
	for _, c := range w.Containers {
		if throttled(c) {
			h.note(v1alpha1.SaturationThrottled, "container %s is throttled in %.0f%% of its periods", c.Name, 100*w.Usage.Containers[c.Name].Throttled)
		}
	}
	if w.Guaranteed { // Throttling needs a higher limit, and only here does that follow the request.
		w.strain(h, throttled)
	}
}

func (w *Workload) strain(h *hunger, concerned func(Container) bool) {
	if len(w.targets(CPU)) > 0 {
		return
	}
	for i, c := range w.Containers {
		if s := w.series(c, CPU); s.Recent && concerned(c) {
			h.wants[CPU][i] = max(h.wants[CPU][i], min(c.Request[CPU]*strainPercent/100, 2*s.Median-c.Request[CPU]))
		}
	}
}

// appetite returns as much of what a workload wants as it may have.
func (w *Workload) appetite(h *hunger) (all [resources]leeway, capped Reason) {
	for _, r := range Resources {
		l, wanted := w.raises(r), false
		for i, want := range h.wants[r] {
			wanted, l.each[i] = wanted || want > 0, min(l.each[i], max(0, want)/r.unit()*r.unit())
		}
		if !w.worthwhile(r, l, l.total()) {
			if l.pod = 0; wanted && w.raises(r).bound != "" {
				capped = Reason{Capped, fmt.Sprintf("its %s request is capped by %s", r.Name(), l.bound)}
			}
		}
		all[r] = l
	}
	if all[CPU].total()+all[Memory].total() > 0 {
		return all, Reason{}
	}
	if h.cause == v1alpha1.SaturationThrottled && !w.Guaranteed {
		return all, Reason{Capped, "it needs a higher CPU limit, and only those of Guaranteed pods are changed"}
	}
	return all, cmp.Or(capped, Reason{Capped, "larger requests would not help it"})
}

// worthwhile reports whether an amount matters beside the requests that it would be added to or taken from.
func (w *Workload) worthwhile(r Resource, l leeway, amount int64) bool {
	return amount > 0 && amount*100 >= w.affected(r, l)*worthwhilePercent
}

func (w *Workload) affected(r Resource, l leeway) (requested int64) {
	for i, each := range l.each {
		if each > 0 {
			requested += w.Containers[i].Request[r]
		}
	}
	return requested
}
