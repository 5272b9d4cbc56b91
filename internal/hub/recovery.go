package hub

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func (h *Hub) recovery() *corev1.ConfigMap {
	return h.Recovery.Get(types.NamespacedName{Namespace: v1alpha1.SystemNamespace, Name: v1alpha1.RecoveryName})
}

// Recovering reports whether some copies may be ahead of the hub, by an administrator's word.
// While the hub is also paused, any may be, and any member or manifest may be yet to come.
func (h *Hub) Recovering() (recovering, paused bool) {
	record := h.recovery()
	return record != nil, record != nil && record.Data[v1alpha1.RecoveryPausedKey] == "true"
}

// HasClaimedStray reports whether a recovery has found a copy that names a binding, when the hub had none.
func (h *Hub) HasClaimedStray(key types.NamespacedName) bool {
	record := h.recovery()
	return record != nil && slices.Contains(strings.Split(record.Data[v1alpha1.RecoveryStraysKey], ","), key.String())
}

// Paused reports whether nothing may be written to any member.
func (h *Hub) Paused() bool {
	_, paused := h.Recovering()
	return paused
}
