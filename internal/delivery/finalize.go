package delivery

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// finalize lets a deleted binding go once each reachable member is clean, and a
// PendingRemoval stands for each that is not. A member that is no longer
// registered, or to which delivery is suspended, keeps its copy.
func (d *Dispatcher) finalize(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	binding := d.hub.Bindings.Get(key)
	if binding == nil || binding.DeletionTimestamp == nil || !slices.Contains(binding.Finalizers, v1alpha1.Finalizer) {
		return 0, nil
	}
	var silent []string
	var waiting bool
	for _, a := range binding.Spec.Clusters {
		state, seen := d.fleet.State(a.Name), d.Board.Get(key, a.Name)
		switch {
		case state == nil || binding.Spec.Suspended.Covers(a.Name) || seen.Describes(binding) && seen.State == v1alpha1.CopyRemoved:
		case state.Judged && state.Session == nil:
			silent = append(silent, a.Name)
		default:
			waiting = true
		}
	}

	if waiting || len(silent) > 0 {
		leave, err := d.leavesCopies(ctx, binding)
		if err != nil || waiting && !leave {
			return 0, err
		}
		if leave {
			silent = nil
		}
	}
	for _, cluster := range silent {
		removal := pendingRemoval(binding, cluster)
		if err := d.hub.Client.Create(ctx, removal); client.IgnoreAlreadyExists(err) != nil {
			return 0, fmt.Errorf("recording the removal from %s: %w", cluster, err)
		}
	}
	_, err := d.hub.Bindings.SetFinalizer(ctx, d.hub.Client, binding, false)
	return 0, err
}

// leavesCopies reports whether a binding's deletion says nothing of its copies.
func (d *Dispatcher) leavesCopies(ctx context.Context, binding *v1alpha1.ResourceBinding) (bool, error) {
	if keepsCopies(binding) || !slices.Contains(binding.Finalizers, v1alpha1.Finalizer) {
		return true, nil
	}
	return d.hub.TearingDown(ctx, binding)
}

func pendingRemoval(binding *v1alpha1.ResourceBinding, cluster string) *v1alpha1.PendingRemoval {
	return &v1alpha1.PendingRemoval{
		ObjectMeta: metav1.ObjectMeta{Name: cluster + "-" + string(binding.UID)},
		Spec: v1alpha1.PendingRemovalSpec{
			ClusterName: cluster,
			Target:      binding.Spec.Target,
			Binding: v1alpha1.BindingReference{
				Namespace: binding.Namespace, Name: binding.Name, UID: binding.UID, Created: binding.CreationTimestamp, Generation: binding.Generation,
			},
		},
	}
}
