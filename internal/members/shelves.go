package members

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/internal/capacity"
)

// shelf is the part of a table that takes one kind of object.
type shelf[T any] interface {
	Replace([]T)
	Set(T)
	Remove(T)
}

// mirrorShelves starts the mirrors of what bounds a member's room besides nodes and pods.
//
// A member that refuses one stays in use, since calling it unhealthy would move its
// workloads. Its room is counted with what was last seen, and unknown budgets protect every pod.
func (s *Session) mirrorShelves() []*mirrorState {
	t, all, ignore := s.Table, metav1.NamespaceAll, func(bool) {}
	t.SetBudgetsKnown(false)
	return []*mirrorState{
		stock[*corev1.ResourceQuotaList](s, "resourcequotas", s.Core.ResourceQuotas(all), capacity.TrimQuota, t.Quotas, ignore),
		stock[*corev1.LimitRangeList](s, "limitranges", s.Core.LimitRanges(all), capacity.TrimLimitRange, t.LimitRanges, ignore),
		stock[*nodev1.RuntimeClassList](s, "runtimeclasses", s.node.RuntimeClasses(), capacity.TrimRuntimeClass, t.RuntimeClasses, ignore),
		stock[*policyv1.PodDisruptionBudgetList](s, "poddisruptionbudgets", s.policy.PodDisruptionBudgets(all), capacity.TrimDisruptionBudget, t.Budgets, t.SetBudgetsKnown),
	}
}

// stock keeps a shelf filled, and tells current whether it is.
func stock[L, O runtime.Object, T any](s *Session, name string, from source[L], trim func(O) T, into shelf[T], current func(bool)) *mirrorState {
	m := &mirror[L, O, T]{
		source:  from,
		trim:    trim,
		replace: func(all []T, _ string) { into.Replace(all) },
		set:     func(item T, _ string) { into.Set(item) },
		remove:  func(item T, _ string) { into.Remove(item) },
	}
	m.mirrorState = newMirrorState(name, func() {
		err := m.Err()
		// Any other fault is the whole member's, and its probe reports that.
		if current(err == nil); apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
			s.refused(err)
		}
	})
	go m.run(s.ctx)
	return m.mirrorState
}
