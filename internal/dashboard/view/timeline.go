package view

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	mostMoments = 12
	// burst is how close like moments must be to count as one, and longestRun how many of them are still told apart.
	burst      = time.Minute
	longestRun = 3
)

// A Moment is something that has happened.
type Moment struct {
	Time    metav1.Time              `json:"time"`
	Tone    Tone                     `json:"tone"`
	Object  v1alpha1.ObjectReference `json:"object"`
	Reason  string                   `json:"reason"`
	Message string                   `json:"message"`
	// Others counts the objects to which the same happened at about that time.
	Others int `json:"others,omitempty"`
}

// moveTones has the reasons for which replicas move.
var moveTones = map[string]Tone{
	v1alpha1.ReasonFailedOver: Warn, v1alpha1.ReasonPreempted: Warn, v1alpha1.ReasonRescheduled: Warn, v1alpha1.ReasonFailedBack: Good,
	v1alpha1.ReasonEvicted: Idle, v1alpha1.ReasonRebalanced: Idle, v1alpha1.ReasonRespread: Idle,
	v1alpha1.ReasonPlacementChanged: Idle, v1alpha1.ReasonRequirementsChanged: Idle,
}

func momentOf(e *corev1.Event) Moment {
	about := e.InvolvedObject
	m := Moment{
		Time: metav1.NewTime(e.EventTime.Time), Tone: Idle, Reason: e.Reason, Message: e.Message,
		Object: v1alpha1.ObjectReference{APIVersion: about.APIVersion, Kind: about.Kind, Namespace: about.Namespace, Name: about.Name},
	}
	if e.Series != nil {
		m.Time.Time = e.Series.LastObservedTime.Time
	} else if m.Time.IsZero() {
		m.Time = e.CreationTimestamp
	}
	switch {
	case moveTones[e.Reason] != "":
		m.Tone = moveTones[e.Reason]
	case e.Type == corev1.EventTypeWarning:
		m.Tone = Warn
	case e.Reason == "Recovered", e.Reason == string(v1alpha1.RebalanceCompleted):
		m.Tone = Good
	}
	return m
}

// moments returns all that is on record, latest first. Events expire, and may be
// closed to the user, so each binding's last move counts too.
func (s *State) moments(keep func(Moment) bool) []Moment {
	type happening struct {
		object v1alpha1.ObjectReference
		reason string
	}
	all, told := filtered(mapped(s.hub.Events, momentOf), keep), map[happening]time.Time{}
	for _, m := range all {
		if key := (happening{m.Object, m.Reason}); m.Time.After(told[key]) {
			told[key] = m.Time.Time
		}
	}
	for _, b := range s.hub.Bindings {
		if move := b.Spec.LastMove; move != nil && told[happening{b.Spec.Source, move.Reason}].Before(move.Time.Time) {
			if m := (Moment{Time: move.Time, Tone: cmp.Or(moveTones[move.Reason], Idle), Object: b.Spec.Source, Reason: move.Reason, Message: move.Message}); keep(m) {
				all = append(all, m)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Moment) int { return b.Time.Compare(a.Time.Time) })
	return all
}

func (s *State) momentsOf(object v1alpha1.ObjectReference) []Moment {
	return first(s.moments(func(m Moment) bool { return m.Object == object }), mostMoments)
}

// timeline folds bursts, so that a failover of hundreds does not push its cause out of sight.
func (s *State) timeline() []Moment {
	all := s.moments(func(m Moment) bool {
		return moveTones[m.Reason] != "" || m.Object == clusterObject(m.Object.Name) || m.Object == atollObject("RebalancePlan", m.Object.Name)
	})
	var folded []Moment
	for len(all) > 0 && len(folded) < mostMoments {
		run := 1
		for run < len(all) && all[run].Reason == all[0].Reason && all[run-1].Time.Sub(all[run].Time.Time) < burst {
			run++
		}
		if run > longestRun {
			all[0].Others = run - 1
		}
		folded, all = append(folded, all[0]), all[1+all[0].Others:]
	}
	return listOf(folded)
}
