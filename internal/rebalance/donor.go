package rebalance

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const (
	// leastCoverage is how much of a donor's history must have samples. It leaves room for restarts of Prometheus.
	leastCoverage = 0.95
	// sparePercent is the least spare that makes a donor.
	sparePercent = 10
)

// resting returns why no new plan may name a workload.
func (w *Workload) resting(now time.Time) Reason {
	cooling := Reason{}
	if until := w.Changed.Add(w.Policy.Cooldown); now.Before(until) {
		cooling = Reason{CoolingDown, "it is left alone until " + until.UTC().Format(time.RFC3339)}
	}
	return cmp.Or(w.Barred, cooling)
}

func (w *Workload) unsettled() Reason {
	if w.Unsettled == "" {
		return Reason{}
	}
	return Reason{Unsettled, w.Unsettled}
}

// frail returns why a workload must lose neither requests nor replicas.
func (w *Workload) frail(now time.Time, h *hunger) Reason {
	switch {
	case w.Failure.What != "" && now.Sub(w.Failure.Time) < w.Policy.History:
		return Reason{Unhealthy, w.Failure.What}
	case w.Usage != nil && w.Usage.OOMKilled:
		return Reason{Unhealthy, "one of its pods has been killed for lack of memory"}
	case h.cause != "" || h.pangs != "":
		return Reason{UnderPressure, cmp.Or(h.pangs, h.String())}
	case len(w.Pods) == 0:
		return Reason{NoSpare, "it has no pods"}
	case w.Unready:
		return Reason{Unsettled, "some of its pods are not ready"}
	}
	return w.unsettled()
}

// spare returns what a workload that is not frail could give of each resource, or why nothing.
func (w *Workload) spare(now time.Time) (all [resources]leeway, why Reason) {
	if w.Usage == nil {
		return all, Reason{NoMetrics, "its usage is not known"}
	}
	if now.Sub(w.Received) < w.Policy.History {
		return all, Reason{RecentlyGrown, "it gives nothing until a whole history has passed since it last received"}
	}
	var bounds []string
	for _, r := range Resources {
		l := w.cuts(r)
		if gap := w.gap(r); gap.holds() && w.Policy.Moves[r] {
			l.pod, why = 0, cmp.Or(why, gap)
		} else if w.Policy.Moves[r] {
			bounds = append(bounds, fmt.Sprintf("%s is held by %s", r.Name(), l.bound))
		}
		all[r] = l
	}
	return all, cmp.Or(why, Reason{NoSpare, strings.Join(bounds, ", and ")})
}

// gap says what is missing from the record of a resource. No data is not zero.
func (w *Workload) gap(r Resource) Reason {
	for _, c := range w.Containers {
		switch s := w.series(c, r); {
		case c.Declared[r] == 0 && len(w.targets(r)) == 0:
		case s.Coverage < leastCoverage:
			return Reason{ShortHistory, fmt.Sprintf("container %s has samples for %.0f%% of the last %s", c.Name, 100*s.Coverage, span(w.Policy.History))}
		case !s.Recent:
			return Reason{NoMetrics, fmt.Sprintf("the recent usage of container %s has gaps", c.Name)}
		}
	}
	return Reason{}
}

// span writes a duration as a policy would.
func span(d time.Duration) string {
	text := d.String()
	for _, ending := range []string{"m0s", "h0m"} {
		if strings.HasSuffix(text, ending) {
			text = text[:len(text)-2]
		}
	}
	return text
}

// donor is a workload that can give.
type donor struct {
	*Workload
	spare [resources]leeway
	// shares is by resource.
	shares [resources]map[pool]float64
}

// asDonor keeps of a workload's spare what is worth taking. It returns nil if that is nothing.
func (w *Workload) asDonor(spare [resources]leeway) *donor {
	d := &donor{Workload: w, spare: spare}
	for _, r := range Resources {
		if l := &d.spare[r]; l.total()*100 < w.affected(r, *l)*sparePercent {
			l.pod = 0
		}
	}
	if d.amounts() == (Amounts{}) {
		return nil
	}
	return d
}

func (d *donor) amounts() Amounts { return Amounts{d.spare[CPU].total(), d.spare[Memory].total()} }

func (d *donor) evidence() string {
	var parts []string
	for _, r := range Resources {
		if spare := d.spare[r].total(); spare > 0 {
			var high int64
			for _, c := range d.Containers {
				high += r.high(d.series(c, r))
			}
			parts = append(parts, fmt.Sprintf("it requests %s of %s, with a %s of %s over %s, and can spare %s",
				r.Format(d.requested(r)), r.Name(), [...]string{"P95", "peak"}[r], r.Format(high), span(d.Policy.History), r.Format(spare)))
		}
	}
	return strings.Join(parts, "; ")
}
