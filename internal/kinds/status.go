package kinds

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
)

// Run writes the status of ResourceInterpreters until ctx ends.
func (r *Registry) Run(ctx context.Context) { r.statuses.Run(ctx, 1, r.report) }

func (r *Registry) report(ctx context.Context, name string) (time.Duration, error) {
	object := r.interpreters.Get(types.NamespacedName{Name: name})
	if object == nil {
		return 0, nil
	}
	readiness := conditions.Ready(v1alpha1.ReasonActive, "every script compiles")
	if _, err := script.Compile(object.Name, object.Spec); err != nil {
		readiness = conditions.Stalled(v1alpha1.ReasonInvalidSpec, err.Error())
	}
	status := v1alpha1.ResourceInterpreterStatus{
		ObservedGeneration: object.Generation,
		Conditions:         conditions.Succeed(object.Status.Conditions, readiness, object.Generation, metav1.Now()),
	}
	if equality.Semantic.DeepEqual(object.Status, status) {
		return 0, nil
	}
	_, err := r.interpreters.PatchStatus(ctx, r.hub.Client, object, hub.Set("/status", status))
	return 0, client.IgnoreNotFound(err)
}
