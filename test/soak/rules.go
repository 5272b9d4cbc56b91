package main

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// skew is how much later than the manager the recorder may hear of something.
	skew = 3 * time.Second
	// staleness is how much earlier: the manager may not know yet that a member has gone silent.
	staleness = 30 * time.Second
)

type rule string

const (
	deletedWithoutIntent rule = "nothing is deleted without intent"
	shrunkWithoutIntent  rule = "nothing shrinks without intent"
	dipped               rule = "no move dips below the ready count"
	inverted             rule = "only more urgent work preempts"
	overCommitted        rule = "no member is given more than fits"
	ranAgain             rule = "a finished Job is not run again"
)

type breach struct {
	rule   rule
	of     sighting
	detail string
}

func (b breach) Error() string {
	return fmt.Sprintf("%s, but at %s %s in %s %s", b.rule, b.of.At.Format("15:04:05.000"), b.of.Life, b.of.Member, b.detail)
}

// A verdict has the breaches, and how many occasions there were for them.
type verdict struct {
	breaches                                     []breach
	deletions, moves, preemptions, growths, jobs int
}

type checker struct {
	history
	verdict
	decisions map[types.UID][]decision
	// copies has the last sighting of each copy that exists, so far.
	copies map[types.UID]sighting
	// ran has the copy in which each Job finished.
	ran map[life]types.UID
}

func (h history) check() verdict {
	c := checker{history: h, decisions: map[types.UID][]decision{}, copies: map[types.UID]sighting{}, ran: map[life]types.UID{}}
	for _, d := range h.Decisions {
		c.decisions[d.Binding] = append(c.decisions[d.Binding], d)
	}
	for _, is := range h.Sightings {
		was, known := c.copies[is.Copy]
		if c.copies[is.Copy] = is; is.Gone {
			delete(c.copies, is.Copy)
			c.deletions++
			is.Replicas = 0
		}
		if is.Job {
			c.checkRunsOnce(is, known)
		}
		switch {
		case is.Replicas > was.Replicas:
			c.checkGrowth(is)
		case c.deleted(was.Life, is.At):
		case is.Gone && !c.wasToGo(is):
			c.report(deletedWithoutIntent, is, "was deleted")
		case !is.Job && is.Replicas < was.Replicas:
			c.checkShrink(was, is)
		}
	}
	return c.verdict
}

func (c *checker) report(r rule, s sighting, format string, args ...any) {
	c.breaches = append(c.breaches, breach{r, s, fmt.Sprintf(format, args...)})
}

func (c *checker) deleted(l life, by time.Time) bool {
	return slices.ContainsFunc(c.Wishes, func(w wish) bool { return w.Life == l && w.Deleted && w.At.Before(by) })
}

func (c *checker) asked(l life, replicas int32, by time.Time) bool {
	return slices.ContainsFunc(c.Wishes, func(w wish) bool { return w.Life == l && w.Replicas == replicas && w.At.Before(by) })
}

// between returns the decisions that can have led to a sighting, from the generation that the copy had before.
func (c *checker) between(generation int64, is sighting) []decision {
	return slices.DeleteFunc(slices.Clone(c.decisions[is.Binding]), func(d decision) bool {
		return d.Generation < generation || d.Generation > is.Generation && (!is.Gone || !d.mayPrecede(is))
	})
}

func (d decision) mayPrecede(s sighting) bool { return d.At.Before(s.At.Add(skew)) }

func (c *checker) wasToGo(is sighting) bool {
	return slices.ContainsFunc(c.between(is.Generation, is), func(d decision) bool {
		_, stays := d.Running[is.Member]
		return !stays
	})
}

func (c *checker) checkRunsOnce(is sighting, known bool) {
	switch first, finished := c.ran[is.Life]; {
	case finished && first != is.Copy && (!known || is.Ran && !is.Gone):
		c.report(ranAgain, is, "has a second copy")
	case !finished && is.Ran:
		c.ran[is.Life] = is.Copy
		c.jobs++
	}
}

// checkGrowth counts a copy that is about to shrink at its new size: its pods hold their room by themselves.
func (c *checker) checkGrowth(is sighting) {
	if !c.Enlarged.IsZero() && is.At.After(c.Enlarged) {
		return
	}
	c.growths++
	var asked int64
	for _, other := range c.copies {
		if other.Member != is.Member || c.deleted(other.Life, is.At) {
			continue
		}
		replicas := other.Replicas
		for _, d := range c.decisions[other.Binding] {
			if d.Generation > other.Generation && d.mayPrecede(is) {
				replicas = min(replicas, d.Running[is.Member])
			}
		}
		asked += int64(replicas) * other.MilliCPU
	}
	if asked > c.MilliCPU {
		c.report(overCommitted, is, "grew to %d replicas, which makes %dm of CPU out of %dm", is.Replicas, asked, c.MilliCPU)
	}
}

// checkShrink wants a cause for each step down: the user's, a preemption, or a move whose other end is ready.
func (c *checker) checkShrink(was, is sighting) {
	steps := c.between(was.Generation, is)
	if !slices.ContainsFunc(steps, func(d decision) bool { return d.Running[is.Member] <= is.Replicas }) {
		c.report(shrunkWithoutIntent, is, "went from %d replicas to %d", was.Replicas, is.Replicas)
	}
	for i := 1; i < len(steps); i++ {
		before, after := steps[i-1], steps[i]
		if after.Running[is.Member] >= min(before.Running[is.Member], was.Replicas) {
			continue
		}
		suffered := slices.IndexFunc(after.Evictions, func(e v1alpha1.Eviction) bool { return !includes(before.Evictions, e) })
		switch {
		case after.Replicas < before.Replicas && !c.asked(is.Life, after.Replicas, after.At):
			c.report(shrunkWithoutIntent, is, "was scaled to %d, which nobody asked for", after.Replicas)
		case suffered >= 0:
			c.checkPreemption(is, after, after.Evictions[suffered])
		case after.Replicas >= before.Replicas:
			c.checkMove(is, after)
		case after.total() < min(after.Replicas, before.total()):
			c.report(shrunkWithoutIntent, is, "was scaled to %d, and left with %d in all", after.Replicas, after.total())
		}
	}
}

func (d decision) total() (sum int32) {
	for _, running := range d.Running {
		sum += running
	}
	return sum
}

func includes(evictions []v1alpha1.Eviction, e v1alpha1.Eviction) bool {
	return slices.ContainsFunc(evictions, func(other v1alpha1.Eviction) bool { return other.ID == e.ID && other.Cluster == e.Cluster })
}

func (c *checker) checkPreemption(is sighting, victim decision, e v1alpha1.Eviction) {
	c.preemptions++
	if !slices.ContainsFunc(c.Decisions, func(d decision) bool { return d.Priority > victim.Priority && includes(d.Victims, e) }) {
		c.report(inverted, is, "was preempted, by nothing of a higher priority")
	}
}

// checkMove holds a step against the members' own word on what was ready at its time.
func (c *checker) checkMove(is sighting, step decision) {
	c.moves++
	least, _ := c.readyAround(step, is.Life, is.Member)
	var left int32
	for member, running := range step.Running {
		_, most := c.readyAround(step, is.Life, member)
		left += min(running, most)
	}
	if least > step.Running[is.Member] && left < step.Replicas {
		c.report(dipped, is, "lost ready replicas by generation %d, which left %d of %d", step.Generation, left, step.Replicas)
	}
}

// readyAround returns the bounds of what the manager can have known to be ready in a member, when it took a step.
func (c *checker) readyAround(step decision, l life, member string) (least, most int32) {
	for _, s := range c.Sightings {
		if s.Life != l || s.Member != member {
			continue
		}
		if s.Gone {
			s.Replicas, s.Ready = 0, 0
		}
		switch age := step.At.Sub(s.At); {
		case age > staleness:
			least, most = s.Ready, s.Ready
		case age > skew: // It may have missed that replicas failed, but not that it took them away.
			least, most = s.Ready, min(max(most, s.Ready), s.Replicas)
		case age > -skew:
			most = max(most, s.Ready)
			if !s.Gone && s.Generation < step.Generation { // Otherwise it is the step's own doing.
				least = min(least, s.Ready)
			}
		}
	}
	return least, most
}
