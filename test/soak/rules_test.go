package main

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func broken(v verdict) (rules []rule) {
	for _, b := range v.breaches {
		rules = append(rules, b.rule)
	}
	return rules
}

// A story writes the history of one workload, with a minute between events unless it sets another pace. It
// begins with four ready replicas of one CPU in the member a, which has six.
type story struct {
	history
	now        time.Time
	pace       time.Duration
	generation int64
}

func newStory() *story {
	s := &story{history: history{MilliCPU: 6000}, pace: time.Minute}
	s.ask(4)
	s.decide(4, 4, 0)
	s.see("a", 4, 4)
	return s
}

func (s *story) tick() time.Time {
	s.now = s.now.Add(s.pace)
	return s.now
}

func (s *story) ask(replicas int32) *wish {
	s.Wishes = append(s.Wishes, wish{s.tick(), workload{Life: "web.1", Replicas: replicas}})
	return &s.Wishes[len(s.Wishes)-1]
}

func (s *story) decide(replicas, inA, inB int32) *decision {
	s.generation++
	d := decision{At: s.tick(), Binding: "web", Generation: s.generation, Replicas: replicas, Running: map[string]int32{}}
	for member, running := range map[string]int32{"a": inA, "b": inB} {
		if running > 0 {
			d.Running[member] = running
		}
	}
	s.Decisions = append(s.Decisions, d)
	return &s.Decisions[len(s.Decisions)-1]
}

func (s *story) see(member string, replicas, ready int32) *sighting {
	s.Sightings = append(s.Sightings, sighting{
		At: s.tick(), Member: member, Copy: types.UID(member), Life: "web.1",
		Replicas: replicas, Ready: ready, MilliCPU: 1000, Binding: "web", Generation: s.generation,
	})
	return &s.Sightings[len(s.Sightings)-1]
}

func (s *story) move(ready int32) {
	s.decide(4, 4, 4)
	s.see("b", 4, ready)
	s.decide(4, 0, 4)
	last := s.see("a", 4, 4)
	last.Gone, last.Generation = true, 1
}

// moveBack follows a move closely, and does not wait.
func (s *story) moveBack() {
	s.pace = skew + time.Second
	s.move(4)
	s.decide(4, 4, 4)
	s.see("a", 4, 0)
	s.decide(4, 4, 0)
	last := s.see("b", 4, 4)
	last.Gone, last.Generation = true, 2
}

// removeFirst has a copy go before the decision on that is heard of.
func (s *story) removeFirst() {
	s.ask(0)
	s.see("a", 4, 4).Gone = true
	s.decide(0, 0, 0)
}

func (s *story) preempt(priority int32) {
	evictions := []v1alpha1.Eviction{{ID: "1", Cluster: "a"}}
	s.Decisions = append(s.Decisions, decision{At: s.tick(), Binding: "other", Priority: priority, Victims: evictions})
	s.decide(4, 2, 0).Evictions = evictions
	s.see("a", 2, 2)
}

func (s *story) runJob(member string) {
	j := s.see(member, 0, 0)
	j.Copy, j.Life, j.Job, j.Ran = "job-"+j.Copy, "job.1", true, true
}

func TestEachRuleCanBeBroken(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want []rule
	}{
		"a deletion by the user":        {tell: func(s *story) { s.ask(4).Deleted = true; s.see("a", 4, 4).Gone = true }},
		"a deletion by nobody":          {func(s *story) { s.see("a", 4, 4).Gone = true }, []rule{deletedWithoutIntent}},
		"a deletion ahead of its cause": {(*story).removeFirst, []rule{deletedWithoutIntent}},
		"scaling down":                  {tell: func(s *story) { s.ask(1); s.decide(1, 1, 0); s.see("a", 1, 1) }},
		"scaling down unasked":          {func(s *story) { s.decide(1, 1, 0); s.see("a", 1, 1) }, []rule{shrunkWithoutIntent}},
		"scaling down too far":          {func(s *story) { s.ask(3); s.decide(3, 1, 0); s.see("a", 1, 1) }, []rule{shrunkWithoutIntent}},
		"a hasty move back":             {(*story).moveBack, []rule{dipped}},
		"shrinking undecided":           {func(s *story) { s.see("a", 3, 3) }, []rule{shrunkWithoutIntent}},
		"a move that waits":             {tell: func(s *story) { s.move(4) }},
		"a move that does not":          {func(s *story) { s.move(3) }, []rule{dipped}},
		"a move of unready replicas":    {tell: func(s *story) { s.see("a", 4, 0); s.move(0) }},
		"preemption by more urgent":     {tell: func(s *story) { s.preempt(1) }},
		"preemption by an equal":        {func(s *story) { s.preempt(0) }, []rule{inverted}},
		"filling a member":              {tell: func(s *story) { s.ask(6); s.decide(6, 6, 0); s.see("a", 6, 4) }},
		"overfilling it":                {func(s *story) { s.ask(7); s.decide(7, 7, 0); s.see("a", 7, 4) }, []rule{overCommitted}},
		"a Job that is seen twice":      {tell: func(s *story) { s.runJob("a"); s.runJob("a") }},
		"a Job that runs in two places": {func(s *story) { s.runJob("a"); s.runJob("b") }, []rule{ranAgain}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			c.tell(s)
			if v := s.check(); !slices.Equal(broken(v), c.want) {
				t.Errorf("got %v, want breaches of %q", v.breaches, c.want)
			}
		})
	}
}
