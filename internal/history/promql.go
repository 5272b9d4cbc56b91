package history

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// lookback is how long Prometheus takes a sample to hold. kube-state-metrics may be scraped less often than containers are.
const lookback = 5 * time.Minute

// A scope writes the queries for some namespaces of one member.
type scope struct {
	matchLabels map[string]string
	// namespaces is empty for all.
	namespaces []string
	// byPod is set where the server does not know pods' owners. Answers then have a series for each pod.
	byPod bool
}

func (s scope) within(namespaces ...string) scope {
	s.namespaces = namespaces
	return s
}

// checkMatchLabels allows only the names that every server takes, which need no quotes.
func checkMatchLabels(labels map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if !model.LegacyValidation.IsValidLabelName(name) || strings.HasPrefix(name, model.ReservedLabelPrefix) {
			return fmt.Errorf("matchLabels: %q is not a Prometheus label's name", name)
		}
	}
	return nil
}

// selector is the only place where users' text enters a query. PromQL's strings have Go's escapes.
func (s scope) selector(metric string, matchers ...string) string {
	for _, name := range slices.Sorted(maps.Keys(s.matchLabels)) {
		matchers = append(matchers, name+"="+strconv.Quote(s.matchLabels[name]))
	}
	if len(s.namespaces) > 0 {
		patterns := make([]string, len(s.namespaces))
		for i, namespace := range s.namespaces {
			patterns[i] = regexp.QuoteMeta(namespace)
		}
		matchers = append(matchers, "namespace=~"+strconv.Quote(strings.Join(patterns, "|")))
	}
	return metric + "{" + strings.Join(matchers, ",") + "}"
}

// containers leaves out cAdvisor's series for a whole pod, and for its pause container.
func (s scope) containers(metric string) string {
	return s.selector(metric, `container!=""`, `container!="POD"`)
}

func duration(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) + "ms" }

func over(function, selector string, window time.Duration) string {
	return function + "(" + selector + "[" + duration(window) + "])"
}

// once counts a container once, though it was scraped twice or has a series for each restart.
func once(expression string) string { return "max by (namespace,pod,container) (" + expression + ")" }

func usageMetric(r rebalance.Resource) string {
	if r == rebalance.CPU {
		return "container_cpu_usage_seconds_total"
	}
	return "container_memory_working_set_bytes"
}

// usage is each container's mean of CPU, or peak of memory.
func (s scope) usage(r rebalance.Resource, window time.Duration) string {
	if r == rebalance.CPU {
		return once(over("rate", s.containers(usageMetric(r)), window))
	}
	return once(over("max_over_time", s.containers(usageMetric(r)), window))
}

func (s scope) total(r rebalance.Resource, window time.Duration) string {
	if r == rebalance.CPU {
		return "sum(" + s.usage(r, window) + ")"
	}
	// The last sample, unless its series has been marked as ended or has had none in the window.
	selector := s.containers(usageMetric(r))
	return "sum(" + once(selector+" and "+over("count_over_time", selector, window)) + ")"
}

// throttled is each container's share of throttled periods. An idle container has no periods, and so no share.
func (s scope) throttled(window time.Duration) string {
	throttled := over("rate", s.containers("container_cpu_cfs_throttled_periods_total"), window)
	periods := over("rate", s.containers("container_cpu_cfs_periods_total"), window)
	return once(throttled + " / (" + periods + " > 0)")
}

// oomKills has a series for each container that was killed for memory in the window. The
// reason stays for as long as the pod does, so an older kill is left out where its time is known.
func (s scope) oomKills(window time.Duration) string {
	reason := over("max_over_time", s.selector("kube_pod_container_status_last_terminated_reason", `reason="OOMKilled"`), window)
	when := over("max_over_time", s.selector("kube_pod_container_status_last_terminated_timestamp"), window)
	return s.fold("max", fmt.Sprintf("(%s > 0 unless %s < time() - %d)", once(reason), once(when), int64(window.Seconds())), window)
}

// owners has the value 1 for each pod that a Deployment or StatefulSet had in the window.
// topk leaves one owner for an object that was adopted, on which a join would otherwise fail.
func (s scope) owners(window time.Duration) string {
	owned := func(metric, kind string) string {
		return over("max_over_time", s.selector(metric, `owner_kind="`+kind+`"`, `owner_is_controller!="false"`), max(window, lookback))
	}
	return fmt.Sprintf(`topk by (namespace,pod) (1, max by (namespace,pod,owner_kind,owner_name) (%s or `+
		`max by (namespace,pod,replicaset) (label_replace(%s, "replicaset", "$1", "owner_name", "(.+)"))`+
		` * on (namespace,replicaset) group_left (owner_kind,owner_name) topk by (namespace,replicaset) (1, %s)))`,
		owned("kube_pod_owner", statefulSet), owned("kube_pod_owner", "ReplicaSet"), owned("kube_replicaset_owner", deployment))
}

// fold aggregates containers over each workload's pods, where the server knows them.
// It is evaluated at every step, so pods that are gone count for when they ran.
func (s scope) fold(aggregation, containers string, window time.Duration) string {
	if s.byPod {
		return containers
	}
	return fmt.Sprintf("%s by (namespace,owner_kind,owner_name,container) (%s * on (namespace,pod) group_left (owner_kind,owner_name) %s)",
		aggregation, containers, s.owners(window))
}

// samples is a subquery with a sample for each of the grid's steps. The comparison makes a gap of a NaN.
func (g grid) samples(expression string) string {
	return "(" + expression + " >= 0)[" + duration(g.length()) + ":" + duration(g.step) + "]"
}
