package selection

import "cmp"

// Bid is one propagation policy's claim on an object.
type Bid struct {
	Priority    int32
	Specificity Specificity
	// Namespace is empty for a cluster-wide policy.
	Namespace, Name string
}

// Compare sorts the winning bid first. The order is total and owes nothing to
// time, so the order in which policies arrive cannot matter.
func (b Bid) Compare(other Bid) int {
	return cmp.Or(
		cmp.Compare(other.Priority, b.Priority),
		cmp.Compare(other.Specificity, b.Specificity),
		cmp.Compare(other.Namespace, b.Namespace),
		cmp.Compare(b.Name, other.Name),
	)
}
