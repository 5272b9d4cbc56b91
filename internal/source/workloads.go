package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/hub"
)

const workloadSuffix = "-globalworkload"

// Workloads is the door of GlobalWorkloads.
//
// It watches them untyped: one that fails to decode then stalls alone, where it
// would stop a typed informer for everyone.
type Workloads struct {
	hub   *hub.Hub
	store *hub.Store[*unstructured.Unstructured]

	mu      sync.Mutex
	demands map[types.NamespacedName]*Demand
}

// NewWorkloads returns the door, which is empty until Sync.
func NewWorkloads(h *hub.Hub) *Workloads {
	return &Workloads{hub: h, store: hub.NewStore[*unstructured.Unstructured](), demands: map[types.NamespacedName]*Demand{}}
}

// Sync starts the watch, and waits until it has caught up.
func (w *Workloads) Sync(ctx context.Context) error {
	example := &unstructured.Unstructured{}
	example.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("GlobalWorkload"))
	return w.store.Follow(ctx, w.hub.Informers, example)
}

// OnChange implements Door.
func (w *Workloads) OnChange(listen func(key types.NamespacedName)) {
	w.store.OnChange(func(before, after *unstructured.Unstructured) {
		object := cmp.Or(after, before)
		listen(types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName() + workloadSuffix})
	})
}

// Demand implements Door.
func (w *Workloads) Demand(key types.NamespacedName) *Demand {
	name, ours := strings.CutSuffix(key.Name, workloadSuffix)
	if !ours {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	object, known := w.store.Get(types.NamespacedName{Namespace: key.Namespace, Name: name}), w.demands[key]
	switch {
	case object == nil:
		delete(w.demands, key)
		return nil
	case known != nil && known.Object == object:
		return known
	case known != nil && known.Version == workloadVersion(object):
		known = new(*known)
		known.Object = object
	default:
		known = workloadDemand(object)
	}
	w.demands[key] = known
	return known
}

// Hold implements Door.
func (w *Workloads) Hold(ctx context.Context, demand *Demand, hold bool) error {
	_, err := w.store.SetFinalizer(ctx, w.hub.Client, demand.Object, hold)
	return err
}

// Held implements Door.
func (w *Workloads) Held(demand *Demand) bool {
	return slices.Contains(demand.Object.GetFinalizers(), v1alpha1.Finalizer)
}

// Reported implements Door.
func (w *Workloads) Reported(demand *Demand, summary Summary) bool {
	current, next := workloadStatus(demand.Object, summary)
	return equality.Semantic.DeepEqual(current, next)
}

// Report implements Door.
func (w *Workloads) Report(ctx context.Context, demand *Demand, summary Summary) error {
	_, next := workloadStatus(demand.Object, summary)
	_, err := w.store.PatchStatus(ctx, w.hub.Client, demand.Object, hub.Set("/status", next))
	return err
}

func workloadStatus(object *unstructured.Unstructured, summary Summary) (current, next v1alpha1.GlobalWorkloadStatus) {
	if fields, ok := object.Object["status"].(map[string]any); ok {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &current) // What cannot be read is replaced.
	}
	shares := make([]string, len(summary.Placements))
	for i, p := range summary.Placements {
		shares[i] = fmt.Sprintf("%s=%d", p.ClusterName, p.Replicas)
	}
	return current, v1alpha1.GlobalWorkloadStatus{
		ObservedGeneration: object.GetGeneration(),
		Replicas:           summary.Replicas,
		ReadyReplicas:      summary.ReadyReplicas,
		Selector:           v1alpha1.WorkloadLabel + "=" + object.GetName(),
		Spread:             strings.Join(shares, ","),
		Placements:         summary.Placements,
		Conditions:         conditions.Succeed(current.Conditions, summary.Conditions, object.GetGeneration(), metav1.Now()),
	}
}
