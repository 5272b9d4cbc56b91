package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

const mostConcerns = 6

// Fleet is the first page.
type Fleet struct {
	Tone     Tone   `json:"tone"`
	Headline string `json:"headline"`

	Clusters  Tally `json:"clusters"`
	Workloads Tally `json:"workloads"`
	Replicas  Tally `json:"replicas"`
	// Concerns has the worst of ConcernCount.
	Concerns     []Concern `json:"concerns"`
	ConcernCount int       `json:"concernCount"`

	Regions    []Region `json:"regions"`
	RegionsGap *Gap     `json:"regionsGap,omitempty"`
	// Losses is what losing each region would do.
	Losses      Answer[Losses] `json:"losses"`
	Timeline    []Moment       `json:"timeline"`
	TimelineGap *Gap           `json:"timelineGap,omitempty"`
	// ObjectsGap is set if what policies place is hidden from the user.
	ObjectsGap *Gap `json:"objectsGap,omitempty"`
}

// A Tally is how many of something are well.
type Tally struct {
	Well  int `json:"well"`
	Total int `json:"total"`
}

func (t *Tally) count(well bool) {
	if t.Total++; well {
		t.Well++
	}
}

// A Concern is something that needs attention.
type Concern struct {
	Tone   Tone                     `json:"tone"`
	Object v1alpha1.ObjectReference `json:"object"`
	status.State
}

// A Region is some members.
type Region struct {
	Name    string   `json:"name"`
	Members []Member `json:"members"`
}

// Losses is the outcome of losing each region that has a healthy member, worst first.
type Losses struct {
	whatif.Basis
	Regions []Loss `json:"regions"`
}

// A Loss is that of one region.
type Loss struct {
	Region string `json:"region"`
	Verdict
}

// Fleet returns the first page, which needs no measurement to be of use.
func (s *State) Fleet(measured Answer[whatif.Capacity]) *Fleet {
	f := &Fleet{RegionsGap: s.forbidden(fleet.Clusters), ObjectsGap: s.forbidden(fleet.Bindings), Losses: Answer[Losses]{Gap: measured.Gap}}
	f.Timeline, f.TimelineGap = s.timeline(), s.clusterEventsGap()
	members := mapped(s.clusters, newMember)
	if c := measured.Value; c != nil {
		f.Losses.Value = &Losses{Basis: c.Basis, Regions: mapped(filtered(c.Regions, func(p whatif.Part) bool { return p.Loss != nil }),
			func(p whatif.Part) Loss { return Loss{p.Name, newVerdict(*p.Loss)} })}
		slices.SortStableFunc(f.Losses.Value.Regions, func(a, b Loss) int { return severity[a.Tone] - severity[b.Tone] })
		for i, m := range members {
			if at := slices.IndexFunc(c.Clusters, func(p whatif.Part) bool { return p.Name == m.Name }); at >= 0 {
				members[i].use(c.Clusters[at].Used)
			}
		}
	}
	f.Regions = byRegion(members)
	for _, c := range s.clusters {
		f.Clusters.count(c.Healthy)
	}
	troubled := 0
	for _, r := range filtered(s.rows, (*Row).prominent) {
		f.Workloads.count(r.Tone == Good || r.Tone == Idle)
		if r.binding == nil || r.binding.Spec.Finished == nil {
			f.Replicas.Well, f.Replicas.Total = f.Replicas.Well+int(min(r.ReadyReplicas, r.Replicas)), f.Replicas.Total+int(r.Replicas)
		}
		if r.Tone == Bad || r.Tone == Warn {
			troubled++
		}
	}
	concerns := s.concerns(members)
	f.Concerns, f.ConcernCount = first(concerns, mostConcerns), len(concerns)
	f.Tone, f.Headline = s.verdict(f, troubled)
	return f
}

func byRegion(members []Member) []Region {
	regions := []Region{}
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(a.Region, b.Region) })
	for _, m := range members {
		if len(regions) == 0 || regions[len(regions)-1].Name != m.Region {
			regions = append(regions, Region{Name: m.Region})
		}
		last := &regions[len(regions)-1]
		last.Members = append(last.Members, m)
	}
	return regions
}

func (s *State) verdict(f *Fleet, troubled int) (Tone, string) {
	var troubles []string
	if down := f.Clusters.Total - f.Clusters.Well; down > 0 {
		troubles = append(troubles, status.Count(down, "cluster")+agree(down, " is", " are")+" unhealthy")
	}
	if troubled > 0 {
		troubles = append(troubles, status.Count(troubled, "workload")+agree(troubled, " needs", " need")+" attention")
	}
	if broken := len(filtered(s.policies(), func(p Policy) bool { return p.Tone == Bad })); broken > 0 {
		troubles = append(troubles, fmt.Sprint(broken, agree(broken, " policy is", " policies are"), " broken"))
	}
	switch changing := f.Workloads.Total - f.Workloads.Well; {
	case s.Shell.Outage != "" || len(s.Shell.Warnings) > 0:
		return Warn, "The fleet's present state is not known"
	case len(troubles) > 0:
		return f.Concerns[0].Tone, strings.Join(troubles, ", and ")
	case f.RegionsGap == nil && f.Clusters.Total == 0:
		return Idle, "No cluster has joined yet"
	case changing > 0:
		return Busy, "Nothing is wrong, and " + status.Count(changing, "workload") + agree(changing, " is", " are") + " changing"
	case f.RegionsGap != nil || f.ObjectsGap != nil || len(s.Shell.Namespaces) > 0:
		return Good, "All that you can see is well"
	}
	return Good, "The fleet is well"
}

func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

func atollObject(kind, name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Name: name}
}

func clusterObject(name string) v1alpha1.ObjectReference {
	return atollObject("ClusterRegistration", name)
}

// concerns puts causes before their effects: within a tone, clusters come first.
func (s *State) concerns(members []Member) (all []Concern) {
	add := func(tone Tone, object v1alpha1.ObjectReference, reason, message string, since *metav1.Time) {
		all = append(all, Concern{tone, object, status.State{Reason: reason, Message: message, Since: since}})
	}
	removals := map[string]int{}
	for _, r := range s.removals {
		removals[r.ClusterName]++
	}
	for _, m := range members {
		switch ref := clusterObject(m.Name); {
		case !m.Healthy && removals[m.Name] > 0:
			add(m.Tone, ref, m.Reason, fmt.Sprintf("%s (%s pending)", m.Message, status.Count(removals[m.Name], "removal")), m.Since)
		case !m.Healthy:
			add(m.Tone, ref, m.Reason, m.Message, m.Since)
		case m.Strays > 0:
			add(Idle, ref, "Strays", "it runs "+status.Count(int(m.Strays), "object")+" with this hub's stamp, of which the hub has no record", nil)
		}
	}
	for _, r := range s.rows {
		if r.prominent() && (r.Tone == Bad || r.Tone == Warn) {
			all = append(all, Concern{r.Tone, r.Object, r.State})
		}
	}
	for _, p := range s.policies() {
		if p.Tone == Bad {
			add(Warn, p.Object, p.Reason, p.Message, p.Since)
		}
	}
	for _, plan := range filtered(s.plans(), awaitsApproval) {
		t := plan.Spec.Transfer
		add(Idle, atollObject("RebalancePlan", plan.Name), "AwaitsApproval", t.Receiver.String()+": "+t.Receiver.Evidence, &plan.CreationTimestamp)
	}
	slices.SortStableFunc(all, func(a, b Concern) int { return severity[a.Tone] - severity[b.Tone] })
	return all
}
