package adopt

import (
	"context"
	"fmt"
	"math"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/render"
)

// policyReference names the policy as the object's binding is named, which is valid and unique for any object.
func (a *adopter) policyReference() v1alpha1.ObjectReference {
	ref := v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: fleet.PolicyKind, Namespace: a.target.Namespace, Name: render.BindingKey(a.target).Name}
	if ref.Namespace == "" {
		ref.Kind = fleet.ClusterPolicyKind
	}
	return ref
}

// planPolicy selects the objects by name, and outranks every policy that selects one of them too.
func (a *adopter) planPolicy(ctx context.Context, p *plan, rules v1alpha1.Placement) (_ *step, err error) {
	ref := a.policyReference()
	spec := v1alpha1.PropagationPolicySpec{Placement: rules, Handling: v1alpha1.Handling{Adopt: v1alpha1.AdoptIfIdentical}}
	for _, s := range append([]step{p.source}, p.companions...) {
		selector := v1alpha1.ResourceSelector{APIVersion: s.GetAPIVersion(), Kind: s.GetKind(), Name: s.GetName()}
		if ref.Namespace == "" {
			selector.Namespace = s.GetNamespace()
		}
		spec.ResourceSelectors = append(spec.ResourceSelectors, selector)
		for _, rival := range a.fleet.Selecting(s.GroupVersionKind(), s) {
			switch {
			case rival.Kind == ref.Kind && rival.Name == ref.Name, rival.Spec.Priority < spec.Priority:
			case rival.Spec.Priority == math.MaxInt32:
				return nil, blocked("%s selects %s, at a priority that nothing can outrank", rival.Reference(), referenceTo(s.Unstructured))
			default:
				spec.Priority = rival.Spec.Priority + 1
				a.progress.Printf("%s selects %s too, so the new policy gets a higher priority", rival.Reference(), referenceTo(s.Unstructured))
			}
		}
	}
	if spec.ReplicaOwner, err = a.replicaOwner(ctx); err != nil {
		return nil, err
	}
	policy := newObject(ref)
	if policy.Object["spec"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&spec); err != nil {
		return nil, err
	}
	planned, err := a.planObject(ctx, interpreter.For(ref.GroupVersionKind(), interpreter.Custom{}), policy)
	return &planned, err
}

// replicaOwner leaves the count to a member's own HPA, which the hub would otherwise fight.
func (a *adopter) replicaOwner(ctx context.Context) (v1alpha1.ReplicaOwner, error) {
	for _, cluster := range a.Clusters {
		var autoscalers autoscalingv1.HorizontalPodAutoscalerList
		if err := a.members[cluster].List(ctx, &autoscalers, client.InNamespace(a.target.Namespace)); err != nil {
			return "", fmt.Errorf("%s: list the autoscalers: %w", cluster, err)
		}
		for _, hpa := range autoscalers.Items {
			if scaled := hpa.Spec.ScaleTargetRef; scaled.Kind == a.target.Kind && scaled.Name == a.target.Name {
				a.progress.Printf("HorizontalPodAutoscaler %s scales it in %s, so the policy leaves the replica count to members", hpa.Name, cluster)
				return v1alpha1.ReplicasByMember, nil
			}
		}
	}
	return "", nil
}
