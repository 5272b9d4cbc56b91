package status

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/quota"
	"github.com/atoll-fleet/atoll/internal/work"
)

// usageDelay gathers many decisions into one write of their namespace's quota.
const usageDelay = time.Second

// Quotas writes the status of FleetQuotas, a namespace at a time.
type Quotas struct {
	hub   *hub.Hub
	queue *work.Queue[string]
}

// NewQuotas returns the writer, subscribed to its inputs.
func NewQuotas(h *hub.Hub) *Quotas {
	q := &Quotas{hub: h, queue: work.NewQueue[string]("quotas")}
	h.Quotas.OnChange(func(before, after *v1alpha1.FleetQuota) { q.queue.Add(cmp.Or(after, before).Namespace) })
	h.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		if before == nil || after == nil || before.Generation != after.Generation {
			q.queue.AddAfter(cmp.Or(after, before).Namespace, usageDelay)
		}
	})
	h.Registrations.OnChange(func(before, after *v1alpha1.ClusterRegistration) {
		if before == nil || after == nil || before.Generation != after.Generation {
			for _, priced := range h.Quotas.List() {
				q.queue.Add(priced.Namespace)
			}
		}
	})
	return q
}

// Run writes status until ctx ends.
func (q *Quotas) Run(ctx context.Context) { q.queue.Run(ctx, 1, q.reconcile) }

func (q *Quotas) reconcile(ctx context.Context, namespace string) (_ time.Duration, err error) {
	for _, object := range q.hub.Quotas.In(namespace) {
		var specs []*v1alpha1.ResourceBindingSpec
		for _, binding := range q.hub.Bindings.In(namespace) {
			specs = append(specs, &binding.Spec)
		}
		status := quota.Status(object, q.hub.Cost, specs)
		status.Conditions = conditions.Succeed(object.Status.Conditions, status.Conditions, object.Generation, metav1.Now())
		if !equality.Semantic.DeepEqual(object.Status, status) {
			_, failed := q.hub.Quotas.PatchStatus(ctx, q.hub.Client, object, hub.Set("/status", status))
			err = errors.Join(err, client.IgnoreNotFound(failed))
		}
	}
	return 0, err
}
