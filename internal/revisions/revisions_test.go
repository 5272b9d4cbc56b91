package revisions

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
)

func TestPinned(t *testing.T) {
	type spec = v1alpha1.ResourceBindingSpec
	for name, e := range map[string]struct {
		spec spec
		want []string
	}{
		"nothing decided":             {spec{}, nil},
		"at rest":                     {spec{Revision: "b", Clusters: []v1alpha1.Assignment{{Name: "x"}}}, []string{"b"}},
		"a stable one that none runs": {spec{Revision: "b", Rollout: &v1alpha1.RolloutProgress{Stable: "a"}}, []string{"a", "b"}},
		"a copy that is leaving":      {spec{Revision: "b", Clusters: []v1alpha1.Assignment{{Revision: "c"}}}, []string{"b", "c"}},
		"edited in a rollout": {
			spec{Revision: "a", Rollout: &v1alpha1.RolloutProgress{Stable: "c"}, Clusters: []v1alpha1.Assignment{{}, {Revision: "b"}, {Revision: "c"}, {Revision: "b"}}},
			[]string{"a", "b", "c"},
		},
	} {
		if got := Pinned(&e.spec); !slices.Equal(got, e.want) {
			t.Errorf("%s: got %q, want %q", name, got, e.want)
		}
	}
}

func TestAnOfferDropsWhatIsNotPinned(t *testing.T) {
	s, key := NewStore(nil), types.NamespacedName{Namespace: "shop", Name: "web"}
	arrivals := 0
	s.OnArrival(func(types.NamespacedName) { arrivals++ })
	s.Offer(key, render.Manifest{Revision: "a"}, []string{"a"})
	s.Offer(key, render.Manifest{Revision: "a"}, []string{"a"})
	s.Offer(key, render.Manifest{Revision: "b"}, []string{"a"})
	s.Offer(key, render.Manifest{Revision: "c"}, []string{"a"})
	for revision, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if _, found := s.Get(key, revision); found != want {
			t.Errorf("%s is there: %t", revision, found)
		}
	}
	if arrivals != 1 {
		t.Errorf("%d arrivals of the one pinned revision", arrivals)
	}
}
