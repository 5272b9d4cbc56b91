package source

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
)

// userDelay is how long a possible companion waits for a user before it goes to
// every cluster. Helm and kubectl create it first, and delete it last.
const userDelay = 2 * time.Second

// users knows which bindings list each companion. It is drawn from bindings and
// not from interpreters, so a script that fails or loads late takes nothing away.
type users struct {
	mu       sync.RWMutex
	bindings map[objectID]map[types.NamespacedName]*v1alpha1.ResourceBinding
	// alone is since when each possible companion has been without users.
	alone map[objectID]time.Time
}

// update takes in a binding's change, and returns the companions that it concerns.
func (u *users) update(before, after *v1alpha1.ResourceBinding) (concerned []v1alpha1.ObjectReference) {
	key := client.ObjectKeyFromObject(cmp.Or(after, before))
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.bindings == nil {
		u.bindings = map[objectID]map[types.NamespacedName]*v1alpha1.ResourceBinding{}
	}
	if before != nil {
		for _, companion := range before.Spec.Companions {
			id := idOf(companion)
			if delete(u.bindings[id], key); len(u.bindings[id]) == 0 {
				delete(u.bindings, id)
			}
		}
		concerned = append(concerned, before.Spec.Companions...)
	}
	if after != nil {
		for _, companion := range after.Spec.Companions {
			id := idOf(companion)
			if u.bindings[id] == nil {
				u.bindings[id] = map[types.NamespacedName]*v1alpha1.ResourceBinding{}
			}
			u.bindings[id][key] = after
		}
		concerned = append(concerned, after.Spec.Companions...)
	}
	return concerned
}

// of returns the bindings that list an object, by name.
func (u *users) of(id objectID) []*v1alpha1.ResourceBinding {
	u.mu.RLock()
	defer u.mu.RUnlock()
	return slices.SortedFunc(maps.Values(u.bindings[id]), func(a, b *v1alpha1.ResourceBinding) int { return cmp.Compare(a.Name, b.Name) })
}

// uses reports whether one object is, or depends on, another. Companions that
// formed a ring would wait for each other, and keep each other for ever.
func (u *users) uses(user, companion objectID) bool {
	seen := map[objectID]bool{companion: true}
	for queue := []objectID{companion}; len(queue) > 0; queue = queue[1:] {
		for _, binding := range u.of(queue[0]) {
			if id := idOf(binding.Spec.Source); !seen[id] {
				seen[id], queue = true, append(queue, id)
			}
		}
	}
	return seen[user]
}

// patience returns how much longer an object that is waiting should wait for a user.
func (u *users) patience(id objectID, waiting bool) time.Duration {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.alone == nil {
		u.alone = map[objectID]time.Time{}
	}
	u.alone[id] = cmp.Or(u.alone[id], time.Now())
	left := time.Until(u.alone[id].Add(userDelay))
	if !waiting || left <= 0 {
		delete(u.alone, id)
		return 0
	}
	return left
}

// followUsers settles whether an object goes where its users are, where its
// policy says, or both, and reports whether it is to be placed at all.
func (e *evaluation) followUsers(d *Demand, bids []bid) (wanted bool, again time.Duration) {
	users, own := e.users.of(e.id), e.hub.Bindings.Get(e.id.key())
	e.userBindings = users
	for _, user := range users {
		for _, a := range user.Spec.Clusters {
			d.Follows = append(d.Follows, a.Name)
		}
	}
	live := slices.ContainsFunc(users, func(user *v1alpha1.ResourceBinding) bool { return !user.Spec.Released })
	hadPolicy := own != nil && own.Spec.Policy != nil

	switch {
	case e.scalesCentrally(d.Object):
		// It goes nowhere, which removes any copies from before it was labelled.
		d.Follows, d.FollowsOnly, wanted = nil, true, own != nil
	case d.Policy != nil:
		// A policy that takes a whole application means its companions to follow.
		d.FollowsOnly = slices.ContainsFunc(users, func(user *v1alpha1.ResourceBinding) bool { return e.placedBy(user, bids[0].id) })
		if d.FollowsOnly {
			d.Policy = nil
		}
		previous := e.Catalog.entry(e.id.key())
		placed := hadPolicy || previous != nil && previous.demand != nil && previous.demand.Policy != nil
		wanted, again = true, e.users.patience(e.id, !d.FollowsOnly && !placed && expectsUsers(e.id, bids[0].policy))
	case hadPolicy:
		// Its policy is gone, which must not take its copies away.
		d.Policy, d.Handling, d.FollowsOnly, wanted = own.Spec.Policy, own.Spec.Handling, true, live
		for _, a := range own.Spec.Clusters {
			if !a.Remove {
				d.Follows = append(d.Follows, a.Name)
			}
		}
	case len(users) > 0:
		// The users' policy has shown no right to this kind, so it may not adopt or purge it.
		d.FollowsOnly, wanted = true, live
		if users[0].Spec.OnDeletion == v1alpha1.DeletionKeep {
			d.Handling.OnDeletion = v1alpha1.DeletionKeep
		}
	case own != nil:
		d.Handling, d.FollowsOnly, wanted = own.Spec.Handling, true, true
	}
	slices.Sort(d.Follows)
	d.Follows = slices.Compact(d.Follows)
	return wanted, again
}

// placedBy reports whether a user belongs to a policy, itself or as a companion of what does.
func (e *evaluation) placedBy(user *v1alpha1.ResourceBinding, policy policyID) bool {
	if user.Spec.Policy != nil {
		return *user.Spec.Policy == policy.PolicyReference
	}
	known := e.Catalog.entry(client.ObjectKeyFromObject(user))
	return known != nil && len(known.contenders) > 0 && known.contenders[0] == policy
}

// expectsUsers reports whether a policy selects an object of a kind that pods
// name or are selected by, and something that could have pods.
func expectsUsers(id objectID, p *policy) bool {
	usable := id.Group == "" && slices.Contains([]string{"ConfigMap", "Secret", "ServiceAccount", "Service", "PersistentVolumeClaim"}, id.Kind)
	return usable && slices.ContainsFunc(p.selectors, func(s v1alpha1.ResourceSelector) bool {
		return !interpreter.Inert(kindOf(s).GroupKind()) && s.Kind != "PersistentVolumeClaim"
	})
}
