package operator

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/blueprint"
)

// rollOut brings each component up to date once all before it are ready, and reports on them all.
func (p *pass) rollOut(ctx context.Context) error {
	p.status.Components = nil
	for _, component := range p.hub.Components() {
		workload, err := p.compare(ctx, component.Workload)
		if err != nil {
			return err
		}
		if p.obstacle == nil && component.Risks(workload.found) {
			p.obstacle = p.awaiting(component, observe(workload.found))
		}
		if p.obstacle == nil {
			if err := p.note(p.advance(ctx, component, workload)); err != nil {
				return err
			}
		}
		seen := observe(workload.found)
		status := v1alpha1.ComponentStatus{Name: component.Name, Replicas: component.Replicas, ReadyReplicas: seen.ready, Image: seen.image}
		switch {
		case !workload.current:
			status.Message = "held back until what the Ready condition names is over"
		case seen.settled && component.Name == v1alpha1.ComponentManager && component.Replicas == 0:
			status.Message = "nothing is placed while manager.replicas is 0"
			p.obstacle = cmp.Or(p.obstacle, &obstacle{reason: v1alpha1.ReasonManagerStopped, message: status.Message, stalls: true})
		case seen.settled:
			status.Ready = true
		default:
			wait := p.awaiting(component, seen)
			status.Message, p.obstacle = wait.message, cmp.Or(p.obstacle, wait)
		}
		p.status.Components = append(p.status.Components, status)
	}
	if p.authorities != nil {
		p.status.Version = p.hub.Past.Version()
	}
	return nil
}

// advance applies a component, and records what it has come to run.
func (p *pass) advance(ctx context.Context, component blueprint.Component, workload *comparison) error {
	for _, companion := range component.Companions {
		if _, err := p.keep(ctx, companion); err != nil {
			return err
		}
	}
	if err := p.apply(ctx, workload); err != nil {
		return err
	}
	seen := observe(workload.found)
	record := p.hub.Past.After(component, seen.ready > 0, seen.settled)
	return p.amendAuthorities(ctx, func(s *corev1.Secret) { s.Annotations = record })
}

func (p *pass) awaiting(component blueprint.Component, seen progress) *obstacle {
	message := fmt.Sprintf("%s has %d of %d pods up to date, and %d ready: ", component.Name, seen.updated, component.Replicas, seen.ready)
	if seen.refusal != "" {
		return &obstacle{reason: v1alpha1.ReasonHostRefused, message: message + seen.refusal, stalls: true}
	}
	return &obstacle{reason: v1alpha1.ReasonProgressing, message: message + fmt.Sprintf("see `kubectl describe statefulsets,pods -n %s -l %s=%s,%s=%s`",
		p.hub.Namespace, v1alpha1.ControlPlaneLabel, p.hub.Name, v1alpha1.ComponentLabel, component.Name)}
}

// progress is what a Deployment or a StatefulSet says of its pods.
type progress struct {
	image          string
	updated, ready int32
	// settled is set when every pod is of the present template, and ready.
	settled bool
	// refusal is why the host makes no pods, if it says.
	refusal string
}

func observe(workload client.Object) (seen progress) {
	var observed int64
	var wanted, present int32
	switch w := workload.(type) {
	case *appsv1.Deployment:
		seen = progress{image: w.Spec.Template.Spec.Containers[0].Image, updated: w.Status.UpdatedReplicas, ready: w.Status.ReadyReplicas}
		observed, wanted, present = w.Status.ObservedGeneration, *w.Spec.Replicas, w.Status.Replicas
		for _, c := range w.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
				seen.refusal = c.Message
			}
		}
	case *appsv1.StatefulSet:
		seen = progress{image: w.Spec.Template.Spec.Containers[0].Image, updated: w.Status.UpdatedReplicas, ready: w.Status.ReadyReplicas}
		observed, wanted, present = w.Status.ObservedGeneration, *w.Spec.Replicas, w.Status.Replicas
	default:
		return seen
	}
	if observed < workload.GetGeneration() {
		return progress{image: seen.image, ready: seen.ready} // The rest is about an earlier template.
	}
	seen.settled = present == wanted && seen.updated == wanted && seen.ready == wanted
	return seen
}
