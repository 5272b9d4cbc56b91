package scheduler

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/source"
)

// surveyPause is how long a demand waits before it asks again for members' caches.
const surveyPause = 200 * time.Millisecond

// heedRecovery subscribes to what matters only while the hub recovers.
func (s *Scheduler) heedRecovery() {
	add := func(key types.NamespacedName) {
		if recovering, _ := s.Hub.Recovering(); recovering {
			s.queue.add(key)
		}
	}
	s.Hub.Recovery.OnChange(func(_, _ *corev1.ConfigMap) { s.addAll() })
	s.Fleet.OnCopy(func(_ string, c *members.Copy) { add(c.Stamp.Binding) })
	s.Hub.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		if before != nil && after != nil && before.Status.HeldBy != after.Status.HeldBy {
			add(client.ObjectKeyFromObject(after))
		}
	})
}

// follow has a binding record what the members run, and decides nothing, for as
// long as a recovery leaves it in doubt that the hub knows best.
func (s *Scheduler) follow(key types.NamespacedName, demand *source.Demand, binding *v1alpha1.ResourceBinding, now time.Time) (commit write, following bool) {
	recovering, paused := s.Hub.Recovering()
	if !recovering {
		return nil, false
	}
	survey := s.Survey(key, demand.Target, demand.Manifest)
	unplaced := binding == nil || len(binding.Spec.Clusters) == 0
	switch {
	case survey.Pending && (paused || binding == nil):
		s.postpone(key, now.Add(surveyPause))
		return nil, true
	case unplaced && len(survey.Sightings) < len(s.Fleet.States()) && s.Hub.HasClaimedStray(key):
		// It runs, or has run, in a member that cannot say so now.
	case !paused && !survey.Claimed && (binding == nil || binding.Status.HeldBy == ""):
		return nil, false
	}
	r := s.arbiter.Follow(key, demand, binding, survey.Sightings, now)
	if !r.Revisit.IsZero() {
		s.queue.addAt(key, r.Revisit)
	}
	return s.commit(ruling{r, s.queue.currentChange}), true
}
