package seen

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Object is what is kept of a Deployment or a StatefulSet.
type Object struct {
	v1alpha1.WorkloadReference
	UID      types.UID
	Labels   map[string]string
	Selector *metav1.LabelSelector
	Stamp    render.Stamp
	Replicas int32
	OptedOut bool
	// Controller is the kind of the object that manages it, if any.
	Controller string
	// Paused is set while its rollouts are held back, and Rolling while one is under way.
	Paused, Rolling bool
	Update          rebalance.Update
	// Adjustment is nil without the annotation. It has only the entries that the template still bears.
	Adjustment *v1alpha1.Adjustment

	template rebalance.PodResources
	shape    *capacity.Shape
}

func (o *Object) key() types.NamespacedName {
	return types.NamespacedName{Namespace: o.Namespace, Name: o.Name}
}

// OptsOut reports whether some annotations keep the rebalancer away.
func OptsOut(annotations map[string]string) bool {
	value, set := annotations[v1alpha1.RebalanceAnnotation]
	return set && value != "enabled"
}

// TrimDeployment reduces a Deployment to what is kept.
func TrimDeployment(d *appsv1.Deployment) *Object {
	o := trim("Deployment", d, d.Spec.Replicas, d.Spec.Selector, &d.Spec.Template)
	o.Paused = d.Spec.Paused
	o.Rolling = d.Status.ObservedGeneration < d.Generation || d.Status.UpdatedReplicas != o.Replicas || d.Status.Replicas != o.Replicas
	if rolling := d.Spec.Strategy.RollingUpdate; rolling == nil {
		o.Update = rebalance.NoRollingUpdate
	} else if unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(o.Replicas), false); unavailable > 0 {
		o.Update = rebalance.Replace
	} else if surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(o.Replicas), true); surge == 0 {
		o.Update = rebalance.Replace // The controller then allows itself one.
	}
	return o
}

// TrimStatefulSet reduces a StatefulSet to what is kept.
func TrimStatefulSet(s *appsv1.StatefulSet) *Object {
	o := trim("StatefulSet", s, s.Spec.Replicas, s.Spec.Selector, &s.Spec.Template)
	o.Update, o.Rolling = rebalance.NoRollingUpdate, s.Status.ObservedGeneration < s.Generation
	if strategy := s.Spec.UpdateStrategy; strategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
		o.Update, o.Rolling = rebalance.ReplaceOnNode, o.Rolling || s.Status.UpdatedReplicas != s.Status.Replicas
		o.Paused = strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0
	}
	return o
}

func trim(kind string, object metav1.Object, replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) *Object {
	o := &Object{
		WorkloadReference: v1alpha1.WorkloadReference{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()},
		UID:               object.GetUID(),
		Labels:            object.GetLabels(),
		Selector:          selector,
		Stamp:             render.StampOn(object),
		Replicas:          ptr.Deref(replicas, 1),
		OptedOut:          OptsOut(object.GetAnnotations()) || OptsOut(template.Annotations),
		template:          resourcesOf(&template.Spec),
		shape:             capacity.NewShape(capacity.RequirementsOf(object.GetNamespace(), template)),
	}
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil {
		o.Controller = controller.Kind
	}
	o.template.Footprint = rebalance.AmountsOf(o.shape.Requests())
	for i, c := range o.template.Containers {
		o.template.Containers[i].Declared = c.Request
	}
	o.readAdjustment(object.GetAnnotations())
	return o
}

// readAdjustment finds out what was declared. A request that is no longer as Atoll set it is its owner's.
func (o *Object) readAdjustment(annotations map[string]string) {
	text, annotated := annotations[v1alpha1.AdjustmentAnnotation]
	if !annotated {
		return
	}
	if o.Adjustment = (&v1alpha1.Adjustment{}); !plainQuantities(text) || json.Unmarshal([]byte(text), o.Adjustment) != nil {
		o.Adjustment = &v1alpha1.Adjustment{}
	}
	o.Adjustment.Requests = slices.DeleteFunc(o.Adjustment.Requests, func(entry v1alpha1.AdjustedRequest) bool {
		r, c := rebalance.ResourceOf(entry.Resource), o.container(entry.Container)
		if c == nil || entry.Resource != r.Name() || c.Request[r] != r.Amount(entry.Request) || entry.Declared.Sign() <= 0 {
			return true
		}
		c.Declared[r] = r.Amount(entry.Declared)
		return false
	})
}

// plainQuantity has no large exponent, which could take hours to expand.
var plainQuantity = regexp.MustCompile(`^[0-9]{1,19}(e[0-9]{1,2}|[KMGTPE]i|[numkMGTPE])?$`)

// plainQuantities vets an annotation, which anyone who may edit the workload can write.
func plainQuantities(text string) bool {
	var record struct {
		Requests []struct{ Declared, Request vetted }
	}
	return json.Unmarshal([]byte(text), &record) == nil
}

type vetted struct{}

func (*vetted) UnmarshalJSON(data []byte) error {
	if !plainQuantity.Match(bytes.Trim(data, `"`)) {
		return errors.New("not a plain quantity")
	}
	return nil
}

func (o *Object) container(name string) *rebalance.Container { return containerIn(&o.template, name) }

// Request returns what the template now has for a request. It is not current if the owner has declared another since.
func (o *Object) Request(ref v1alpha1.RequestReference) (amount int64, current bool) {
	r, c := rebalance.ResourceOf(ref.Resource), o.container(ref.Container)
	if c == nil {
		return 0, false
	}
	return c.Request[r], c.Position == ref.Position && c.Declared[r] == r.Amount(ref.Declared)
}

// Held reports whether it is the rebalancer that holds its rollouts back.
func (o *Object) Held() bool { return o.Adjustment != nil && o.Adjustment.Held }
