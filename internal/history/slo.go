package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// addBreaches asks for one SLO at a time, so that the error always names the first of several that are wrong.
func (s *Source) addBreaches(ctx context.Context, q Query, readings rebalance.Readings) error {
	running := sets.New[v1alpha1.WorkloadReference]()
	for _, workload := range q.Pods {
		running.Insert(workload)
	}
	g := s.recentGrid(q)
	for _, slo := range q.SLOs {
		matrix, err := s.server.during(ctx, slo.Query, g)
		if err != nil {
			return fmt.Errorf("SLO %q: %w", slo.Name, err)
		}
		// A workload may be in breach by one series after another, such as one for each pod.
		breaches := map[v1alpha1.WorkloadReference][]bool{}
		for _, stream := range matrix {
			for _, workload := range s.inBreach(stream.Metric, q.Namespaces, running) {
				if breaches[workload] == nil {
					breaches[workload] = make([]bool, g.points())
				}
				for _, point := range stream.Values {
					if i, ok := g.index(point.Timestamp); ok {
						breaches[workload][i] = true
					}
				}
			}
		}
		for workload, at := range breaches {
			if !at[len(at)-1] {
				continue
			}
			usage := usageOf(readings, workload)
			usage.Breaching = append(usage.Breaching, slo.Name)
			if !slices.Contains(at, false) {
				usage.Breached = append(usage.Breached, slo.Name)
			}
		}
	}
	return nil
}

// inBreach returns the workloads that a series of an SLO's result names.
func (s *Source) inBreach(labels model.Metric, namespaces []string, running sets.Set[v1alpha1.WorkloadReference]) (named []v1alpha1.WorkloadReference) {
	for name, ours := range s.matchLabels {
		if value, ok := labels[model.LabelName(name)]; ok && string(value) != ours {
			return nil
		}
	}
	workload := v1alpha1.WorkloadReference{Namespace: string(labels["namespace"]), Name: string(labels["workload"])}
	if workload.Name == "" || !slices.Contains(namespaces, workload.Namespace) {
		return nil
	}
	for _, kind := range []string{deployment, statefulSet} {
		workload.Kind = kind
		if given := string(labels["kind"]); given == kind || given == "" && running.Has(workload) {
			named = append(named, workload)
		}
	}
	return named
}
