package arbiter

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestOnlyLessUrgentHoldersAreBelow(t *testing.T) {
	holder := func(priority int32) *v1alpha1.ResourceBindingSpec {
		return &v1alpha1.ResourceBindingSpec{Priority: priority, Clusters: []v1alpha1.Assignment{{Name: "a", Replicas: 1}}}
	}
	b := newBooks()
	for _, name := range []string{"low", "promoted", "emptied", "deleted"} {
		b.set(named(name), holder(1), size{})
	}
	b.set(named("peer"), holder(5), size{})
	b.set(named("promoted"), holder(9), size{})
	b.set(named("emptied"), &v1alpha1.ResourceBindingSpec{Priority: 1}, size{})
	b.set(named("deleted"), nil, size{})
	if got := b.below(5); len(got) != 1 || got[named("low")] == nil {
		t.Errorf("below 5 are %v, want only low", got)
	}
}
