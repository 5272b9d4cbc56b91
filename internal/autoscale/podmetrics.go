package autoscale

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/members"
)

// podQuestion asks for a metric of each of some pods.
type podQuestion[T any] struct {
	namespace string
	selector  labels.Selector
	// name is set to ask for one pod, by its merged name.
	name  string
	fetch func(context.Context, *members.Session) ([]T, error)
	// pod returns an item's namespace, and where it keeps its pod's name.
	pod func(*T) (namespace string, name *string)
}

// gather joins the members' answers under merged names. A member that gives none
// is named in a warning and holds the workload's decreases; nothing stands in for it.
func gather[T any](ctx context.Context, s *Service, q podQuestion[T]) ([]T, error) {
	states, concerned := s.openTo(q.namespace), s.targets.selectedBy(q.namespace, q.selector)
	if cluster, _ := podstore.Origin(q.name); q.name != "" {
		states, concerned = only(states, cluster), nil
	} else if len(concerned) > 0 {
		// The controller would average in the metrics of pods that are hidden from it.
		var names []string
		for _, t := range concerned {
			names = append(names, holders(t.binding)...)
		}
		states = only(states, names...)
	}

	items, measured := []T{}, sets.New[types.NamespacedName]()
	var faults []error
	for i, a := range ask(ctx, states, q.fetch) {
		if a.err != nil {
			faults = append(faults, a.err)
		}
		for _, item := range a.items {
			namespace, name := q.pod(&item)
			if *name = podstore.Name(a.cluster, *name); opens(states[i], namespace) && (q.name == "" || q.name == *name) {
				items = append(items, item)
				measured.Insert(types.NamespacedName{Namespace: q.namespace, Name: *name})
			}
		}
	}
	now := time.Now()
	for _, t := range concerned {
		pods, _ := s.pods.Select(t.pods())
		if gap := unmeasured(pods, measured, t.moving(now)); len(faults) > 0 {
			s.targets.hold(t, faults[0], now)
		} else if gap != nil {
			s.targets.hold(t, gap, now)
		}
	}
	if len(faults) > 0 && len(faults) == len(states) {
		return nil, unanswered(faults)
	}
	for _, fault := range faults {
		warning.AddWarning(ctx, "", fault.Error())
	}
	return items, nil
}

// unmeasured names a member none of whose ready pods has a metric. The odd pod
// without one is the controller's to allow for, unless it is new because it was moved.
func unmeasured(pods []*podstore.Pod, measured sets.Set[types.NamespacedName], moving bool) error {
	sighted := sets.New[string]()
	for _, pod := range pods {
		if measured.Has(pod.NamespacedName) {
			sighted.Insert(pod.Cluster)
		}
	}
	for _, pod := range pods {
		if pod.Ready && !measured.Has(pod.NamespacedName) && (moving || !sighted.Has(pod.Cluster)) {
			return fmt.Errorf("member %s has no metrics for its ready pod %s", pod.Cluster, pod.Name)
		}
	}
	return nil
}

// serveResourceMetrics serves the pods of metrics.k8s.io.
func (s *Service) serveResourceMetrics(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	at, err := routeOf(info)
	if err != nil {
		return err
	}
	if info.Resource != "pods" || info.Subresource != "" {
		return errNoRoute(info)
	}
	byField, err := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	if err != nil {
		return apierrors.NewBadRequest(fmt.Sprintf("fieldSelector: %v", err))
	}
	for _, term := range byField.Requirements() {
		if !metricFields(metricsv1beta1.PodMetrics{}).Has(term.Field) {
			return apierrors.NewBadRequest(fmt.Sprintf("pod metrics cannot be selected by %q, only by name and namespace", term.Field))
		}
	}
	q := podQuestion[metricsv1beta1.PodMetrics]{
		namespace: info.Namespace, name: info.Name,
		pod: func(m *metricsv1beta1.PodMetrics) (string, *string) { return m.Namespace, &m.Name },
		fetch: func(ctx context.Context, session *members.Session) ([]metricsv1beta1.PodMetrics, error) {
			return fetch[metricsv1beta1.PodMetrics](ctx, session, at)
		},
	}
	if q.selector, err = selectorIn(r, "labelSelector"); err != nil {
		return err
	}
	at.parts = []string{"pods"}
	at.query.Set("labelSelector", q.selector.String())
	if _, pod := podstore.Origin(info.Name); pod != "" {
		at.query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", pod).String())
	}
	items, err := gather(r.Context(), s, q)
	switch {
	case err != nil:
		return err
	case info.Verb == "list":
		list := &metricsv1beta1.PodMetricsList{Items: slices.DeleteFunc(items, func(m metricsv1beta1.PodMetrics) bool { return !byField.Matches(metricFields(m)) })}
		list.SetGroupVersionKind(at.version.WithKind("PodMetricsList"))
		caller.Answer(w, http.StatusOK, list)
	case len(items) == 0:
		return apierrors.NewNotFound(resourceOf(info).GroupResource(), info.Name)
	default:
		items[0].SetGroupVersionKind(at.version.WithKind("PodMetrics"))
		caller.Answer(w, http.StatusOK, &items[0])
	}
	return nil
}

func metricFields(m metricsv1beta1.PodMetrics) fields.Set {
	return fields.Set{"metadata.namespace": m.Namespace, "metadata.name": m.Name}
}

func selectorIn(r *http.Request, parameter string) (labels.Selector, error) {
	selector, err := labels.Parse(r.URL.Query().Get(parameter))
	if err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("%s: %v", parameter, err))
	}
	return selector, nil
}
