package rebalancing

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A Decision is something that an operator can say of a plan.
type Decision struct {
	// Verb and Done are the words for it.
	Verb, Done string
	// Awaits reports whether a plan is one that it would be said of without being named.
	Awaits func(*v1alpha1.RebalancePlan) bool
	apply  func(*v1alpha1.RebalancePlan) error
}

// Approve has a plan carried out, and Undo has its workloads' declared requests restored.
var (
	Approve = Decision{
		Verb: "approve", Done: "approved",
		Awaits: func(p *v1alpha1.RebalancePlan) bool { return p.Status.Phase.Open() && !p.Spec.Approved && !p.Spec.Undo },
		apply: func(p *v1alpha1.RebalancePlan) error {
			if !p.Spec.Approved && (!p.Status.Phase.Open() || p.Spec.Undo) {
				return fmt.Errorf("the plan %s can no longer be approved: it is %s", p.Name, p.Status.Phase)
			}
			p.Spec.Approved = true
			return nil
		},
	}
	Undo = Decision{
		Verb: "undo", Done: "is being undone",
		Awaits: func(p *v1alpha1.RebalancePlan) bool { return len(p.Status.Orders) > 0 && !p.Spec.Undo },
		apply: func(p *v1alpha1.RebalancePlan) error {
			p.Spec.Undo = true
			return nil
		},
	}
)

// Make records the decision on a plan, and returns the plan.
func (d Decision) Make(ctx context.Context, hub client.Client, name string) (*v1alpha1.RebalancePlan, error) {
	plan := &v1alpha1.RebalancePlan{}
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		*plan = v1alpha1.RebalancePlan{}
		if err := hub.Get(ctx, client.ObjectKey{Name: name}, plan); err != nil {
			return err
		}
		before := plan.DeepCopy()
		if err := d.apply(plan); err != nil {
			return err
		}
		return hub.Patch(ctx, plan, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), client.FieldOwner("atoll-rebalance"))
	})
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the hub has no RebalancePlan %q: a proposal is replaced once it is out of date, and `atoll rebalance` lists the present ones", name)
	}
	return plan, err
}
