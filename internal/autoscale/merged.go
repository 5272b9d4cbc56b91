package autoscale

import (
	"context"
	"fmt"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/warning"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

// merged asks the members for an object or external metric, and returns one item for the fleet.
// It needs an answer from those that the rule names, or else from wherever the metric's users run.
func merged[T any](ctx context.Context, s *Service, at route, by rule, question func(context.Context, *members.Session) ([]T, error), read func(*T) reading) (result T, err error) {
	for _, name := range by.clusters {
		if !opens(s.Fleet.State(name), at.namespace) {
			return result, apierrors.NewBadRequest(fmt.Sprintf("%s names %q, which is no member that allows the namespace %s", v1alpha1.ClusterLabel, name, at.namespace))
		}
	}
	states, needed, users := s.openTo(at.namespace), by.clusters, s.usersOf(at, by)
	if by.clusters != nil {
		states = only(states, by.clusters...)
	} else {
		for _, user := range users {
			needed = append(needed, holders(user)...)
		}
	}
	result, lacking, err := combine(ask(ctx, states, question), by.method, needed, read)
	if err != nil {
		return result, err
	}
	for _, a := range lacking {
		if !apierrors.IsNotFound(a.err) {
			warning.AddWarning(ctx, "", a.err.Error())
		}
		for _, user := range users {
			if by.method != mergeAny && mayHaveAPart(a.cluster, a.err, user) {
				s.targets.hold(target{binding: user}, fmt.Errorf("%w; the merged value may lack its part", a.err), time.Now())
			}
		}
	}
	return result, nil
}

// mayHaveAPart reports whether a value without a member's answer is good only to grow on.
// One that says it has no such series is believed, unless a failover has left replicas there.
func mayHaveAPart(cluster string, fault error, user *v1alpha1.ResourceBinding) bool {
	left, _ := user.Spec.Assignment(cluster)
	return !apierrors.IsNotFound(fault) || left.Leaving > 0
}

// usersOf returns the bindings of whatever scales on a metric.
func (s *Service) usersOf(at route, by rule) (users []*v1alpha1.ResourceBinding) {
	for _, hpa := range s.HPAs.In(at.namespace) {
		if !v1alpha1.ScalesCentrally(hpa.Labels) || !slices.ContainsFunc(hpa.Spec.Metrics, func(m autoscalingv2.MetricSpec) bool { return asksFor(m, at, by) }) {
			continue
		}
		ref := hpa.Spec.ScaleTargetRef
		key := render.BindingKey(v1alpha1.ObjectReference{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: at.namespace, Name: ref.Name})
		if binding := s.Hub.Bindings.Get(key); binding != nil {
			users = append(users, binding)
		}
	}
	return users
}

// asksFor reports whether a request is the one that the controller makes for an HPA's metric.
// The name alone would not do: workloads in different members may each have a queue under one name.
func asksFor(m autoscalingv2.MetricSpec, at route, by rule) bool {
	var metric autoscalingv2.MetricIdentifier
	switch {
	case m.External != nil && len(at.parts) == 1:
		metric = m.External.Metric
	case m.Object != nil && len(at.parts) == 2 && m.Object.DescribedObject.Kind == "Namespace",
		m.Object != nil && len(at.parts) == 3 && m.Object.DescribedObject.Name == at.parts[1]:
		metric = m.Object.Metric
	}
	selector, err := metav1.LabelSelectorAsSelector(metric.Selector)
	return err == nil && metric.Name == at.parts[len(at.parts)-1] && selector.String() == by.whole.String()
}
