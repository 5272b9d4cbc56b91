package capacity

import (
	corev1 "k8s.io/api/core/v1"
)

// LimitRange is what the ledger keeps of one.
type LimitRange struct {
	Identity
	Limits []corev1.LimitRangeItem `json:"limits,omitempty"`
}

// TrimLimitRange reduces a LimitRange to what the ledger keeps.
func TrimLimitRange(r *corev1.LimitRange) LimitRange {
	return LimitRange{Identity{r.Namespace, r.Name}, r.Spec.Limits}
}
