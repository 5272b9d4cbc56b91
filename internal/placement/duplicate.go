package placement

import (
	"cmp"
	"slices"
)

// duplicate gives the full count, or as much of it as fits, to every cluster
// that may have it, up to maxClusters.
func duplicate(ranked []*candidate, demand Demand) (plan Plan) {
	full := demand.Replicas
	ordered := slices.Clone(ranked)
	slices.SortStableFunc(ordered, func(a, b *candidate) int {
		return cmp.Or(first(a.share > 0, b.share > 0), first(a.soft >= full, b.soft >= full), first(a.hard >= full, b.hard >= full))
	})

	var chosen, newcomers int
	var covered bool
	for _, c := range ordered {
		if chosen >= demand.Rules.maxClusters && c.share == 0 {
			break
		}
		plan.Cramped = plan.Cramped || c.open() && c.hard < full
		if c.evicting {
			continue
		}
		// A resized copy that no longer fits keeps its count, which makes the plan overfull.
		if c.share = min(full, max(c.hard, c.held)); c.share == 0 {
			continue
		}
		chosen++
		plan.Unplaced += full - c.share
		covered = covered || c.share == full && c.Health == Healthy
		if c.held == 0 {
			newcomers++
		}
	}

	for _, c := range ordered {
		switch {
		case c.held == 0 || c.share > 0 || full == 0 || demand.FollowsOnly:
		case c.Health == Lost && c.reason == Unhealthy && !c.Unregistered:
			// No other cluster stands in for a lost one, unless maxClusters made it wait its turn.
			if demand.Rules.MaxClusters != nil && newcomers > 0 {
				newcomers--
				continue
			}
			c.share = min(full, c.held)
			chosen++
		case !covered:
			c.share = min(full, c.held)
			plan.Stranded += c.share
			plan.Cramped = true
			chosen++
		}
	}
	if chosen == 0 && !demand.FollowsOnly {
		plan.Unplaced = full
	}
	return plan
}
