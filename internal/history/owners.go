package history

import (
	"context"
	"math"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	// pod is the kind of a subject whose workload the server does not know.
	pod = "Pod"
)

// A subject is the container that a series is about, in a workload or in one pod.
type subject struct {
	v1alpha1.WorkloadReference
	container string
}

func subjectOf(labels model.Metric) subject {
	of := v1alpha1.WorkloadReference{Kind: string(labels["owner_kind"]), Namespace: string(labels["namespace"]), Name: string(labels["owner_name"])}
	if of.Kind == "" {
		of.Kind, of.Name = pod, string(labels["pod"])
	}
	return subject{of, string(labels["container"])}
}

// attribute turns a pod's container into its workload's, unless the pod is gone or of no interest.
func (q Query) attribute(s subject) (_ subject, ok bool) {
	if s.Kind != pod {
		return s, true
	}
	s.WorkloadReference, ok = q.Pods[types.NamespacedName{Namespace: s.Namespace, Name: s.Name}]
	return s, ok
}

// scopes divides the namespaces into those whose owners the server knows and the rest,
// since kube-state-metrics can be limited to some namespaces or kinds.
func (s *Source) scopes(ctx context.Context, q Query) (_ []scope, partial bool, _ error) {
	joined, byPod := scope{matchLabels: s.matchLabels}, scope{matchLabels: s.matchLabels, byPod: true}
	kinds, err := s.server.instant(ctx, "max by (namespace,owner_kind) ("+joined.owners(lookback)+")", q.Now)
	if err != nil {
		return nil, false, err
	}
	known := sets.New[v1alpha1.WorkloadReference]()
	for _, sample := range kinds {
		known.Insert(subjectOf(sample.Metric).WorkloadReference)
	}
	unknown := sets.New[string]()
	for _, workload := range q.Pods {
		if workload.Name = ""; !known.Has(workload) {
			unknown.Insert(workload.Namespace)
		}
	}
	for _, namespace := range q.Namespaces {
		if len(known) == 0 || unknown.Has(namespace) {
			byPod.namespaces = append(byPod.namespaces, namespace)
		} else {
			joined.namespaces = append(joined.namespaces, namespace)
		}
	}
	return []scope{joined, byPod}, len(known) == 0 || len(byPod.namespaces) > 0, nil
}

// usageOf returns a workload's reading, which it adds if need be.
func usageOf(readings rebalance.Readings, workload v1alpha1.WorkloadReference) *rebalance.Usage {
	if readings[workload] == nil {
		readings[workload] = &rebalance.Usage{Containers: map[string]rebalance.ContainerUsage{}}
	}
	return readings[workload]
}

func update(readings rebalance.Readings, s subject, change func(*rebalance.ContainerUsage)) {
	containers := usageOf(readings, s.WorkloadReference).Containers
	usage := containers[s.container]
	change(&usage)
	containers[s.container] = usage
}

// amount converts CPUs or bytes to the planner's units, with a cap that keeps its products from overflowing.
func amount(r rebalance.Resource, value float64) int64 {
	if r == rebalance.CPU {
		value *= 1000
	}
	return int64(math.Round(min(max(value, 0), 1<<50)))
}
