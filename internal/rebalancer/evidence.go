package rebalancer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/history"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// evidence is one round of readings.
type evidence struct {
	// policies is by UID, and has "" for the rules that apply where there is no policy.
	policies map[types.UID]reading
	// used is nil if it is not known.
	used *rebalance.Amounts
}

// reading is the usage of one policy's workloads, or why that is not known.
type reading struct {
	history.Result
	problem rebalance.Reason
	// generation is the policy's, and taken is when.
	generation int64
	taken      time.Time
}

// query is what one policy asks.
type query struct {
	history.Query
	policy     types.UID
	generation int64
}

// reader keeps a member's Source, and with it the long history, for as long as its settings last.
type reader struct {
	mu     sync.Mutex
	source *history.Source
	spec   *v1alpha1.Prometheus
	secret map[string][]byte
}

var errNoPrometheus = errors.New("its registration has no spec.prometheus")

func (r *reader) read(ctx context.Context, h *hub.Hub, spec *v1alpha1.Prometheus, queries []query) *evidence {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, failure := &evidence{policies: map[types.UID]reading{}}, r.connect(h, spec)
	for _, q := range queries {
		result, err := history.Result{}, failure
		if err == nil {
			result, err = r.source.Read(ctx, q.Query)
		}
		if err != nil {
			result = history.Result{}
		}
		e.policies[q.policy] = reading{result, problemOf(err), q.generation, q.Now}
	}
	if failure == nil && slices.ContainsFunc(queries, func(q query) bool { return e.policies[q.policy].problem == rebalance.Reason{} }) {
		if used, err := r.source.Used(ctx, time.Now()); err == nil {
			e.used = &used
		}
	}
	return e
}

func problemOf(err error) rebalance.Reason {
	code := v1alpha1.ReasonMetricsUnavailable
	switch {
	case err == nil:
		return rebalance.Reason{}
	case errors.Is(err, errNoPrometheus):
		code = v1alpha1.ReasonNoPrometheus
	case errors.Is(err, history.ErrIncomplete):
		code = v1alpha1.ReasonMetricsIncomplete
	}
	return rebalance.Reason{Code: code, Message: err.Error()}
}

func (r *reader) connect(h *hub.Hub, spec *v1alpha1.Prometheus) error {
	if spec == nil {
		return errNoPrometheus
	}
	var data map[string][]byte
	if name := (types.NamespacedName{Namespace: v1alpha1.SystemNamespace, Name: spec.SecretRef.Name}); name.Name != "" {
		secret := h.Kubeconfigs.Get(name)
		if secret == nil {
			return fmt.Errorf("the Secret %s does not exist", name)
		}
		data = secret.Data
	}
	if r.source != nil && equality.Semantic.DeepEqual(spec, r.spec) && equality.Semantic.DeepEqual(data, r.secret) {
		return nil
	}
	source, err := history.New(spec, data)
	if err != nil {
		return err
	}
	if r.source != nil {
		r.source.Close()
	}
	r.source, r.spec, r.secret = source, spec, data
	return nil
}

func (r *reader) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.source != nil {
		r.source.Close()
	}
}
