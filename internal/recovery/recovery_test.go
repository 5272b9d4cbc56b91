package recovery

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

func TestTheRecordOutlastsAMemberThatIsLeftOut(t *testing.T) {
	outcome := func(name string, state State) Outcome {
		return Outcome{State: state, binding: types.NamespacedName{Namespace: "shop", Name: name}}
	}
	for name, c := range map[string]struct {
		without []string
		found   []Outcome
		stays   bool
		strays  []string
	}{
		"all is resumed":       {nil, []Outcome{outcome("old", Resumed)}, false, nil},
		"something is held":    {nil, []Outcome{outcome("old", Held)}, true, nil},
		"a stray is found":     {nil, []Outcome{outcome("new", Stray)}, true, []string{"shop/new"}},
		"a member is left out": {[]string{"oslo"}, nil, true, []string{"shop/old"}},
		"both":                 {[]string{"oslo"}, []Outcome{outcome("old", Stray), outcome("new", Stray)}, true, []string{"shop/new", "shop/old"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := &finisher{Options: Options{Without: c.without}, strays: []string{"shop/old"}}
			report := Report{Objects: c.found}
			report.conclude()
			if stays, strays := f.remainder(report); stays != c.stays || !slices.Equal(strays, c.strays) {
				t.Errorf("got %t and %v, want %t and %v", stays, strays, c.stays, c.strays)
			}
		})
	}
}
