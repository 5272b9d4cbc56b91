package enroll

import (
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A Leftover is an object that stays in a member after it has left the fleet.
type Leftover struct {
	Object v1alpha1.ObjectReference
	// Note says what the object was to Atoll.
	Note string
}

func pendingRemovals(ctx context.Context, hub client.Reader, name string) ([]v1alpha1.PendingRemoval, error) {
	var all v1alpha1.PendingRemovalList
	if err := hub.List(ctx, &all); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("list pending removals: %w", err)
	}
	// Field selectors on custom resources need Kubernetes 1.31.
	return slices.DeleteFunc(all.Items, func(r v1alpha1.PendingRemoval) bool { return r.Spec.ClusterName != name }), nil
}

// copiesIn returns all that the hub knows it has delivered to a member.
func copiesIn(ctx context.Context, hub client.Reader, member *v1alpha1.ClusterRegistration, removals []v1alpha1.PendingRemoval) ([]Leftover, error) {
	var bindings v1alpha1.ResourceBindingList
	// A hub that is being uninstalled may have lost the kind already.
	if err := hub.List(ctx, &bindings); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("list what runs in %s: %w", member.Name, err)
	}
	var copies []Leftover
	for _, binding := range bindings.Items {
		// In a conflict, the member's object of that name is someone else's.
		if share, listed := binding.Spec.Assignment(member.Name); listed && binding.Status.Copy(member.Name).State != v1alpha1.CopyConflict {
			copies = append(copies, Leftover{binding.Spec.Target, describeShare(share, binding.Spec.Whole)})
		}
	}
	for _, removal := range removals {
		copies = append(copies, Leftover{removal.Spec.Target, "was to be removed"})
	}
	for _, stray := range member.Status.Strays {
		copies = append(copies, Leftover{stray, "stray"})
	}
	return copies, nil
}

func describeShare(share v1alpha1.Assignment, whole bool) string {
	switch {
	case share.Remove:
		return "was to be removed"
	case whole:
		return "1 copy"
	case share.Running() == 1:
		return "1 replica"
	default:
		return fmt.Sprintf("%d replicas", share.Running())
	}
}

func (a account) leftovers(tunnelled bool) []Leftover {
	left := []Leftover{
		{
			Object: v1alpha1.ObjectReference{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding", Name: a.name},
			Note:   "gives the hub cluster-admin: delete it",
		},
		{
			Object: v1alpha1.ObjectReference{APIVersion: "v1", Kind: "ServiceAccount", Namespace: v1alpha1.SystemNamespace, Name: a.name},
			Note:   "goes with that binding, as does its token",
		},
	}
	if tunnelled {
		left = append(left, Leftover{
			Object: v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: v1alpha1.SystemNamespace, Name: AgentName(a.hubID)},
			Note:   "the agent, which goes with that binding too",
		})
	}
	return left
}
