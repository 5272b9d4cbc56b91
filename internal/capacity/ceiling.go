package capacity

import "github.com/atoll-fleet/atoll/api/v1alpha1"

// SetCeiling tells a table how far its member can grow: spec.capacityCeiling of the registration, which may be nil.
func (t *Table) SetCeiling(ceiling *v1alpha1.CapacityCeiling) {
	t.update(func() bool {
		t.ceiling = ceiling
		return false
	})
}
