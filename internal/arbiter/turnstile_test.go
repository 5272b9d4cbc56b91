package arbiter

import (
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestTurnstile(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	leaving := func(replicas int32) *v1alpha1.ResourceBinding {
		return &v1alpha1.ResourceBinding{Spec: v1alpha1.ResourceBindingSpec{Clusters: []v1alpha1.Assignment{{Replicas: 1, Leaving: replicas}}}}
	}
	for name, e := range map[string]struct {
		key        string
		binding    *v1alpha1.ResourceBinding
		after      time.Duration
		left, open bool
	}{
		"a move goes on":     {key: "0", binding: leaving(1), after: turnLength - 1},
		"a move takes long":  {key: "0", binding: leaving(1), after: turnLength, open: true},
		"a move ends":        {key: "0", binding: leaving(0), left: true, open: true},
		"a binding goes":     {key: "0", left: true, open: true},
		"one that never was": {key: "other", binding: leaving(0)},
	} {
		gate := turnstile{}
		for i := range concurrentFailbacks {
			if !gate.open(start) {
				t.Fatalf("closed after %d", i)
			}
			gate.enter(named(strconv.Itoa(i)), start)
		}
		if left, open := gate.leave(named(e.key), e.binding), gate.open(start.Add(e.after)); left != e.left || open != e.open {
			t.Errorf("%s: left %t, open %t", name, left, open)
		}
	}
}

func named(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: "shop", Name: name}
}
