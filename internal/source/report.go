package source

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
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
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Report returns the write that brings a summary to the demand's object, or nil
// if its status says as much already.
func (c *Catalog) Report(demand *Demand, summary Summary) (func(context.Context) error, error) {
	object, store := c.latest(demand)
	if object == nil || object.GetGeneration() != demand.Object.GetGeneration() {
		return nil, nil // Its next demand is on the way.
	}
	if isWorkload(demand.Source) {
		current, next := workloadStatus(object, summary)
		if equality.Semantic.DeepEqual(current, next) {
			return nil, nil
		}
		return func(ctx context.Context) error {
			_, err := store.PatchStatus(ctx, c.hub.Client, object, hub.Set("/status", next))
			return err
		}, nil
	}

	kind := c.kinds.Get(demand.Target.GroupVersionKind())
	if kind.Err != nil || c.hub.Hosted { // A hosted hub has controllers of its own for status.
		return nil, nil
	}
	patch := store.PatchStatus
	if kind.InlineStatus {
		if !asksTheSame(object, demand.Object) {
			return nil, nil // It has no generation to tell that its next demand is on the way.
		}
		patch = store.Patch
	}
	readiness := slices.DeleteFunc(slices.Clone(summary.Conditions), func(c metav1.Condition) bool { return c.Type == v1alpha1.ConditionScheduled })
	status, err := kind.Aggregate(object, interpreter.Fleet{Copies: summary.Copies, Duplicate: summary.Duplicate, Readiness: readiness, Now: metav1.Now().Rfc3339Copy()})
	if err != nil || status == nil {
		return nil, err
	}
	key, sent := render.BindingKey(demand.Source), fingerprint(status)
	if stored := storedStatus(object); sent == stored || c.reports.get(key) == (echo{sent, stored}) {
		return nil, nil
	}
	return func(ctx context.Context) error {
		written, err := patch(ctx, c.hub.Client, object, hub.Set("/status", status))
		if err != nil {
			return fmt.Errorf("writing the status of %s: %w", demand.Source, err)
		}
		c.reports.set(key, echo{sent, storedStatus(written)})
		return nil
	}, nil
}

func storedStatus(object *unstructured.Unstructured) uint64 {
	status, _ := object.Object["status"].(map[string]any)
	return fingerprint(status)
}

// fingerprint ignores a top-level zero, which the API server drops from built-in kinds.
func fingerprint(status map[string]any) uint64 {
	fields := map[string]any{}
	maps.Copy(fields, status)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil || value == any(int64(0)) })
	h := fnv.New64a()
	_ = json.NewEncoder(h).Encode(fields) // It is JSON's own types, and a hash never fails.
	return h.Sum64()
}

// echo is a status that was sent, and what the hub's defaults and pruning made of it.
type echo struct{ sent, stored uint64 }

// reports keeps a status that the hub stores differently from being sent for ever.
type reports struct {
	mu     sync.Mutex
	echoes map[types.NamespacedName]echo
}

func (r *reports) get(key types.NamespacedName) echo {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.echoes[key]
}

func (r *reports) set(key types.NamespacedName, e echo) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.echoes == nil {
		r.echoes = map[types.NamespacedName]echo{}
	}
	r.echoes[key] = e
}

func (r *reports) forget(key types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.echoes, key)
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
