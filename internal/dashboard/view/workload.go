package view

import (
	"cmp"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/suspension"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

// Workload is one placed object's page.
type Workload struct {
	Row *Row `json:"row"`
	// Count is the replica count in its spec. It is nil for what cannot be scaled.
	Count *int32 `json:"count,omitempty"`
	// Suspension says what its own spec and annotations suspend, if anything.
	Suspension  string                     `json:"suspension,omitempty"`
	Companions  []v1alpha1.ObjectReference `json:"companions"`
	Explanation Answer[whatif.Explanation] `json:"explanation"`
	Rollout     Answer[Rollout]            `json:"rollout"`
	// Autoscaler has neither a value nor a gap if there is none.
	Autoscaler Answer[Autoscaler] `json:"autoscaler"`
	Events     []Moment           `json:"events"`
	EventsGap  *Gap               `json:"eventsGap,omitempty"`
	// Manifest is that of Member, which is one of Members.
	Members  []string         `json:"members"`
	Member   string           `json:"member"`
	Manifest Answer[Manifest] `json:"manifest"`
}

// Rollout is how far the latest change has come.
type Rollout struct {
	Staged   bool                `json:"staged"`
	Underway bool                `json:"underway"`
	Paused   bool                `json:"paused"`
	Halted   bool                `json:"halted"`
	Rows     []status.RolloutRow `json:"rows"`
}

// Autoscaler is an HPA.
type Autoscaler struct {
	Name    string `json:"name"`
	Central bool   `json:"central"`
	Min     int32  `json:"min"`
	Max     int32  `json:"max"`
	Current int32  `json:"current"`
	Desired int32  `json:"desired"`
	// Metrics has a line for each, and Problems one for each condition that holds it back.
	Metrics  []string `json:"metrics"`
	Problems []string `json:"problems"`
}

// Manifest is what one member is sent.
type Manifest struct {
	YAML    string `json:"yaml"`
	State   string `json:"state"`
	Message string `json:"message"`
}

// Find returns the row of an object, whose kind is given as Deployment.apps.
func (s *State) Find(namespace, kind, name string) (*Row, *Gap) {
	wanted := schema.ParseGroupKind(kind)
	for _, r := range s.rows {
		if o := r.Object; o.Name == name && o.Namespace == namespace && o.GroupVersionKind().GroupKind() == wanted {
			return r, nil
		}
	}
	if !s.covers(namespace) {
		return nil, &Gap{GapForbidden, fmt.Sprintf("the namespace %q is not among those that this dashboard may show", namespace)}
	}
	ref := v1alpha1.ObjectReference{Kind: wanted.Kind, Namespace: namespace, Name: name}
	return nil, cmp.Or(s.forbidden(fleet.Bindings), &Gap{GapMissing, fmt.Sprintf("Atoll places no %s. It may have been deleted", ref)})
}

// Version changes with each decision on the object, and each report of it.
func (r *Row) Version() string {
	if r.binding == nil {
		return ""
	}
	return r.binding.ResourceVersion
}

// Decision changes only with each decision on the object.
func (r *Row) Decision() string { return fmt.Sprint(orZero(r.binding).Generation) }

// Members returns the clusters that have, or are to have, a copy.
func (r *Row) Members() []string {
	if r.binding == nil {
		return mapped(r.Placements, func(p v1alpha1.PlacementStatus) string { return p.ClusterName })
	}
	return mapped(filtered(r.binding.Spec.Clusters, func(a v1alpha1.Assignment) bool { return !a.Remove }), func(a v1alpha1.Assignment) string { return a.Name })
}

// Workload returns an object's page, without its explanation and manifest.
func (s *State) Workload(r *Row, source Answer[unstructured.Unstructured]) *Workload {
	w := &Workload{
		Row: r, Members: r.Members(), Companions: []v1alpha1.ObjectReference{}, Events: s.momentsOf(r.Object), EventsGap: s.forbidden(fleet.Events),
		Rollout: Answer[Rollout]{Gap: cmp.Or(s.forbidden(fleet.Bindings), source.Gap)}, Autoscaler: Answer[Autoscaler]{Gap: s.forbidden(fleet.Autoscalers)},
	}
	if b := r.binding; b != nil {
		if w.Companions = listOf(b.Spec.Companions); !b.Spec.Whole {
			w.Count = &b.Spec.Replicas
		}
	} else if fleet.IsWorkload(r.Object) {
		w.Count = &r.Replicas
	}
	for _, hpa := range s.hub.Autoscalers {
		if t := hpa.Spec.ScaleTargetRef; hpa.Namespace == r.Object.Namespace && t.Kind == r.Object.Kind && t.Name == r.Object.Name {
			w.Autoscaler = Answer[Autoscaler]{Value: newAutoscaler(hpa)}
		}
	}
	if source.Value == nil {
		return w
	}
	// The binding's count stands still while scheduling is suspended.
	if count, stated, _ := unstructured.NestedInt64(source.Value.Object, "spec", "replicas"); stated && w.Count != nil {
		w.Count = new(int32(count))
	}
	if own, err := suspension.Of(source.Value); err == nil && (own.Scheduling || own.Annotation() != "") {
		w.Suspension = suspension.Describe(own)
	}
	if w.Rollout.Gap == nil {
		rollout := status.RolloutOf(s.hub, r.Object, source.Value)
		underway := r.binding != nil && r.binding.Spec.Rollout != nil
		w.Rollout.Value = &Rollout{
			Staged: underway || len(rollout.Stages()) > 0, Underway: underway, Halted: underway && r.binding.Spec.Rollout.FailedIn != "",
			Paused: source.Value.GetAnnotations()[v1alpha1.RolloutPausedAnnotation] == "true", Rows: listOf(rollout.Rows(s.now)),
		}
		if rollout.Placement == nil && r.Policy != nil {
			w.Rollout.Gap = s.forbidden(fleet.PropagationPolicies, fleet.ClusterPropagationPolicies)
		}
	}
	return w
}

func newAutoscaler(hpa *autoscalingv2.HorizontalPodAutoscaler) *Autoscaler {
	a := &Autoscaler{
		Name: hpa.Name, Central: v1alpha1.ScalesCentrally(hpa.Labels), Min: ptr.Deref(hpa.Spec.MinReplicas, 1), Max: hpa.Spec.MaxReplicas,
		Current: hpa.Status.CurrentReplicas, Desired: hpa.Status.DesiredReplicas, Metrics: []string{}, Problems: []string{},
	}
	for i, spec := range hpa.Spec.Metrics {
		var seen autoscalingv2.MetricStatus
		if i < len(hpa.Status.CurrentMetrics) {
			seen = hpa.Status.CurrentMetrics[i]
		}
		a.Metrics = append(a.Metrics, metricText(spec, seen))
	}
	for _, c := range hpa.Status.Conditions {
		limited := c.Type == autoscalingv2.ScalingLimited && c.Status == corev1.ConditionTrue
		if limited || c.Status == corev1.ConditionFalse && slices.Contains(enablers, c.Type) {
			a.Problems = append(a.Problems, c.Message)
		}
	}
	return a
}

// enablers are the conditions without which an HPA does nothing.
var enablers = []autoscalingv2.HorizontalPodAutoscalerConditionType{autoscalingv2.AbleToScale, autoscalingv2.ScalingActive, v1alpha1.ConditionCentralScaling}

func metricText(spec autoscalingv2.MetricSpec, seen autoscalingv2.MetricStatus) string {
	var name string
	var target autoscalingv2.MetricTarget
	var now autoscalingv2.MetricValueStatus
	switch {
	case spec.Resource != nil:
		name, target, now = string(spec.Resource.Name), spec.Resource.Target, orZero(seen.Resource).Current
	case spec.ContainerResource != nil:
		r := spec.ContainerResource
		name, target, now = string(r.Name)+" of "+r.Container, r.Target, orZero(seen.ContainerResource).Current
	case spec.Pods != nil:
		name, target, now = spec.Pods.Metric.Name, spec.Pods.Target, orZero(seen.Pods).Current
	case spec.Object != nil:
		name, target, now = spec.Object.Metric.Name, spec.Object.Target, orZero(seen.Object).Current
	case spec.External != nil:
		name, target, now = spec.External.Metric.Name, spec.External.Target, orZero(seen.External).Current
	}
	wanted := autoscalingv2.MetricValueStatus{Value: target.Value, AverageValue: target.AverageValue, AverageUtilization: target.AverageUtilization}
	return fmt.Sprintf("%s is %s, for a target of %s", name, valueText(now), valueText(wanted))
}

func orZero[T any](value *T) *T { return cmp.Or(value, new(T)) }

func valueText(v autoscalingv2.MetricValueStatus) string {
	switch {
	case v.AverageUtilization != nil:
		return fmt.Sprint(*v.AverageUtilization, "%")
	case v.AverageValue != nil:
		return new(*v.AverageValue).String() + " per pod"
	case v.Value != nil:
		return new(*v.Value).String()
	}
	return "unknown"
}

// NewManifest writes a work for people. It hides a Secret's values even from one who may read them, since screens get shared.
func NewManifest(work *clusterv1alpha1.Work) (*Manifest, error) {
	m := &Manifest{State: work.Status.State, Message: work.Status.Message}
	if work.Spec.Manifest == nil {
		return m, nil
	}
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(work.Spec.Manifest.Raw); err != nil {
		return nil, fmt.Errorf("read the work %s: %w", work.Name, err)
	}
	if object.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("Secret") {
		// An annotation may quote the values, as kubectl's does.
		for _, path := range [][]string{{"data"}, {"stringData"}, {"metadata", "annotations"}} {
			found, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
			values, _ := found.(map[string]any)
			for key := range values {
				values[key] = "(hidden)"
			}
		}
	}
	text, err := yaml.Marshal(object.Object)
	m.YAML = string(text)
	return m, err
}
