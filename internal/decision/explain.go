package decision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// namesShown bounds a message on a large fleet.
const namesShown = 5

// Wait is why replicas are not where they should be, and what would end that.
// The zero value means that they are.
type Wait struct {
	Reason  string
	Message string
}

// Explain says why a plan falls short. It gives no amounts, which change with
// every pod in the fleet and would have status rewritten as often.
func Explain(plan placement.Plan, rules *placement.Rules, target v1alpha1.ObjectReference) Wait {
	var subject string
	switch {
	case plan.Overfull && slices.ContainsFunc(plan.Verdicts, func(v placement.Verdict) bool { return v.Reason == placement.Unhealthy && plan.Shares[v.Cluster] > 0 }):
		subject = "the new revision needs more room, which a silent cluster may not have, so the previous one keeps running"
	case plan.Overfull:
		subject = "the new revision needs more room than there is, so the previous one keeps running"
	case plan.Unplaced > 0:
		subject = count(plan.Unplaced, "replica has", "replicas have") + " no cluster"
	case plan.Stranded > 0:
		subject = count(plan.Stranded, "replica has", "replicas have") + " nowhere to move to"
	case plan.Deferred:
		subject = "replicas stay, since no move fits within " + boundsOf(rules)
	case plan.Anchored > 0:
		where := "is drained, unjoined or no longer eligible"
		if slices.ContainsFunc(plan.Verdicts, func(v placement.Verdict) bool { return v.Bound == placement.ByCap && plan.Shares[v.Cluster] > 0 }) {
			where = "cannot run them, or " + where
		}
		return Wait{Reason: v1alpha1.ReasonStateful, Message: count(plan.Anchored, "replica stays", "replicas stay") + " in a cluster that " + where +
			": what is stateful moves only if its policy sets failover.enabled"}
	case plan.Unmet != "":
		return Wait{Reason: v1alpha1.ReasonSpreadUnsatisfied, Message: "the replicas break the spread constraint " + plan.Unmet +
			", and may not move: they are stateful, or their clusters are cordoned or unhealthy; this ends when they may, or when scaling mends it"}
	default:
		return Wait{}
	}

	has := func(reasons ...placement.Reason) bool {
		return slices.ContainsFunc(plan.Verdicts, func(v placement.Verdict) bool { return slices.Contains(reasons, v.Reason) })
	}
	short := slices.ContainsFunc(plan.Verdicts, func(v placement.Verdict) bool {
		return v.Reason == placement.NoRoom || v.Reason == placement.Eligible && (v.Room.Shortfall.Resource != "" || v.Room.Shortfall.Cause != "" || v.Bound == placement.ByCap)
	})
	reason, remedy := v1alpha1.ReasonNoMatchingCluster, "join a matching cluster or widen the placement"
	switch {
	case plan.OverQuota != "" && !plan.Overfull:
		reason, remedy = v1alpha1.ReasonQuotaExceeded, "this ends when "+plan.OverQuota+" is raised or less of it is used"
	case plan.Unmet != "" && !plan.Overfull:
		subject += " under the spread constraint " + plan.Unmet
		reason, remedy = v1alpha1.ReasonSpreadUnsatisfied, "this ends as soon as clusters that meet it can take replicas"
	case !short && has(placement.Unhealthy, placement.Tainted, placement.MissingAPI):
		reason, remedy = v1alpha1.ReasonNoAvailableCluster, "this ends as soon as a matching cluster can take replicas"
	case has(placement.Eligible, placement.NoRoom):
		reason, remedy = v1alpha1.ReasonInsufficientCapacity, "this ends as soon as room appears"
	}
	if plan.Withheld && !plan.Overfull {
		subject += ", and allOrNothing takes no less"
	}
	return Wait{Reason: reason, Message: fmt.Sprintf("%s: %s; %s", subject, causes(plan, rules, target), remedy)}
}

func boundsOf(rules *placement.Rules) string {
	switch {
	case len(rules.SpreadConstraints) == 0:
		return "maxClusters"
	case rules.MaxClusters == nil:
		return "spreadConstraints"
	}
	return "maxClusters and spreadConstraints"
}

// Unserved names the clusters that only a missing API keeps from being eligible, if any.
func Unserved(plan placement.Plan, target v1alpha1.ObjectReference) string {
	var names []string
	for _, v := range plan.Verdicts {
		if v.Reason == placement.MissingAPI {
			names = append(names, v.Cluster)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s is not served by %s", target.APIVersion, target.Kind, list(names))
}

// causes groups the clusters by what stops them.
func causes(plan placement.Plan, rules *placement.Rules, target v1alpha1.ObjectReference) string {
	if len(plan.Verdicts) == 0 {
		return "no cluster has joined the fleet"
	}
	var order []string
	clusters := map[string][]string{}
	for _, v := range plan.Verdicts {
		text := Cause(v, rules, target)
		if clusters[text] == nil {
			order = append(order, text)
		}
		clusters[text] = append(clusters[text], v.Cluster)
	}
	for i, text := range order {
		names := clusters[text]
		if more := len(names) - namesShown; more > 0 {
			names = append(names[:namesShown], fmt.Sprintf("%d more", more))
		}
		order[i] = fmt.Sprintf("%s (%s)", text, strings.Join(names, ", "))
	}
	return strings.Join(order, ", ")
}

// Cause says what keeps a cluster from taking more.
func Cause(v placement.Verdict, rules *placement.Rules, target v1alpha1.ObjectReference) string {
	switch v.Reason {
	case placement.Unhealthy:
		return "unhealthy"
	case placement.MissingAPI:
		return target.APIVersion + " " + target.Kind + " not served"
	case placement.Tainted:
		return "cordoned or tainted"
	case placement.NotNamed:
		return "not in clusterNames " + list(rules.ClusterNames)
	case placement.OutsideRegions:
		return "outside the regions " + list(rules.RegionPreference)
	case placement.NotSelected:
		return "not matched by clusterSelector"
	case placement.NamespaceNotAllowed:
		return "namespace not in allowedNamespaces"
	case placement.MissingLabel:
		return "lacks a label that spreadConstraints name"
	}
	switch v.Bound {
	case placement.ByCap:
		return "has failed to run more"
	case placement.ByMaxClusters:
		return "beyond maxClusters"
	case placement.BySpread:
		return "held back by spreadConstraints"
	case placement.ByQuota:
		return "over quota"
	}
	switch {
	case v.Room.Shortfall.Cause != "":
		return v.Room.Shortfall.Cause
	case v.Room.Shortfall.Resource != "":
		return "not enough " + string(v.Room.Shortfall.Resource)
	case v.Room.Fits > 0:
		return "has all its replicas"
	}
	return "no node matches the pod's selector, affinity and tolerations"
}

func list(items []string) string {
	if len(items) > namesShown {
		items = append(slices.Clone(items[:namesShown]), "...")
	}
	return "[" + strings.Join(items, " ") + "]"
}

func count(n int32, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
