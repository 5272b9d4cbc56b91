package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/inventory"
)

// concurrentRequests bounds those to each member, and the objects that are compared at once.
const concurrentRequests = 16

type member struct {
	inventory.Inventory

	registration *v1alpha1.ClusterRegistration
	config       *rest.Config
	client       client.Client
	// hubs are those that have an account in it.
	hubs []string
}

// claim is the claimed copies of one binding.
type claim struct {
	target  v1alpha1.ObjectReference
	holders map[string]client.Client
}

// eachMember runs do for all members side by side, and names those for which it fails.
func (f *finisher) eachMember(do func(*member) error) error {
	errs := make([]error, len(f.members))
	var running sync.WaitGroup
	for i, m := range f.members {
		running.Go(func() {
			if err := do(m); err != nil {
				errs[i] = fmt.Errorf("%s: %w", m.registration.Name, err)
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func (f *finisher) reachMembers(ctx context.Context) error {
	for _, name := range f.Without {
		if f.fleet.Cluster(name) == nil {
			return fmt.Errorf("no cluster is named %q: `atoll status` lists the members", name)
		}
	}
	for _, r := range f.fleet.Clusters {
		if !slices.Contains(f.Without, r.Name) {
			f.members = append(f.members, &member{registration: r})
		}
	}
	if len(f.members) == 0 {
		return blocked("there is no member to recover from: run `atoll join` for each first")
	}
	if err := f.eachMember(func(m *member) error { return f.reach(ctx, m) }); err != nil {
		return blocked("nothing has been changed, since not every member can be read; mend that, or name it with --without:\n%w", err)
	}
	return nil
}

func (f *finisher) reach(ctx context.Context, m *member) error {
	config, err := enroll.Reach(ctx, f.Hub, m.registration, nil)
	if err != nil {
		return err
	}
	m.config = rest.CopyConfig(config)
	m.config.QPS = -1
	if m.client, err = client.New(m.config, client.Options{Scheme: f.hub.Scheme(), Mapper: f.hub.RESTMapper(), Log: klog.Background()}); err != nil {
		return err
	}
	// Credentials that are too narrow for this were not made by a join.
	if m.hubs, err = enroll.Hubs(ctx, m.config); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	if m.Inventory, err = inventory.Take(ctx, m.config); err != nil {
		return err
	}
	for _, b := range f.fleet.Bindings {
		if kind := b.Spec.Target.GroupVersionKind().GroupKind(); m.Misses(kind) {
			return fmt.Errorf("its objects of the kind %s cannot be listed", kind)
		}
	}
	return nil
}

// acceptPreviousHubs catches an ID that is mistyped or forgotten. It guesses none, since several hubs may share a member.
func (f *finisher) acceptPreviousHubs(ctx context.Context) error {
	copies := map[string]int{}
	for _, m := range f.members {
		for _, id := range m.hubs {
			copies[id] += 0
		}
		for _, item := range m.Items {
			if item.IsCopy() {
				copies[item.Stamp.Hub]++
			}
		}
	}
	named := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.recorded, f.PreviousHubs))))
	var others []string
	var foreign int
	for _, id := range slices.Sorted(maps.Keys(copies)) {
		if id != f.hubID && !slices.Contains(named, id) {
			others, foreign = append(others, fmt.Sprintf("%s (copies: %d)", id, copies[id])), foreign+copies[id]
		}
	}
	known := "the members know no other hub"
	if len(others) > 0 {
		known = "the members know the hub " + strings.Join(others, ", and ")
	}
	for _, id := range named {
		if _, found := copies[id]; !found && !slices.Contains(f.recorded, id) {
			return blocked("no member has a copy or an account of the hub %s: %s", id, known)
		}
	}
	switch {
	case len(named) == 0 && copies[f.hubID] == 0 && foreign > 0:
		return blocked("no copy is this hub's, and %s: name the one that is lost with --previous-hub", known)
	case len(others) > 0:
		f.progress.Printf("Leaving alone what no --previous-hub names: %s", known)
	}
	f.PreviousHubs = named
	return note(ctx, f.hub, v1alpha1.RecoveryPreviousHubsKey, strings.Join(named, ","))
}

// shutOut revokes the previous hubs' accounts, everywhere before any copy is claimed. A hub that
// saw its copies go, and could still write, would make them again in other members.
func (f *finisher) shutOut(ctx context.Context) error {
	err := f.eachMember(func(m *member) (err error) {
		var revoked bool
		for _, id := range f.PreviousHubs {
			if slices.Contains(m.hubs, id) {
				if err := enroll.Revoke(ctx, m.config, id); err != nil {
					return err
				}
				revoked = true
				f.progress.Printf("Revoked the account of the hub %s in %s", id, m.registration.Name)
			} else if slices.ContainsFunc(m.Items, func(item inventory.Item) bool { return item.Stamp.Hub == id }) {
				f.progress.Printf("The hub %s has no account of Atoll's in %s: if it had credentials of yours, revoke those", id, m.registration.Name)
			}
		}
		if revoked { // It may have written until now.
			m.Inventory, err = inventory.Take(ctx, m.config)
		}
		return err
	})
	if errors.Is(err, enroll.ErrOwnAccount) {
		return BlockedError{err}
	}
	return err
}

// claim gives the previous hubs' objects this hub's label, and marks each copy. During the pause the hub's
// own are marked too, since it cannot know which of them it has forgotten writing.
func (f *finisher) claim(ctx context.Context) error {
	f.claimed = map[types.NamespacedName]*claim{}
	var mu sync.Mutex
	return f.eachMember(func(m *member) error {
		objects, err := metadata.NewForConfig(m.config)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(concurrentRequests)
		for _, item := range m.Items {
			group.Go(func() error {
				claimed, err := f.mark(ctx, objects, item)
				mu.Lock()
				defer mu.Unlock()
				if key := item.Stamp.Binding; claimed {
					if f.claimed[key] == nil {
						f.claimed[key] = &claim{target: item.Ref, holders: map[string]client.Client{}}
					}
					f.claimed[key].holders[m.registration.Name] = m.client
				}
				return err
			})
		}
		return group.Wait()
	})
}

func (f *finisher) mark(ctx context.Context, objects metadata.Interface, item inventory.Item) (claimed bool, _ error) {
	inherited, own := slices.Contains(f.PreviousHubs, item.Stamp.Hub), item.Stamp.Hub == f.hubID
	if marked := item.Stamp.RecoveredFrom != ""; !inherited && (!own || marked || !f.paused || !item.IsCopy()) {
		return own && marked && item.IsCopy(), nil
	}
	fields := fmt.Sprintf(`"uid":%q,"labels":{%q:%q}`, item.UID, v1alpha1.HubLabel, f.hubID)
	if item.IsCopy() {
		fields += fmt.Sprintf(`,"annotations":{%q:%q}`, v1alpha1.RecoveredFromAnnotation, item.Stamp.Hub)
	}
	_, err := objects.Resource(item.Resource).Namespace(item.Ref.Namespace).
		Patch(ctx, item.Ref.Name, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{%s}}`, fields), metav1.PatchOptions{FieldManager: fieldManager})
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("claim %s: %w", item.Ref, err)
	}
	return err == nil && item.IsCopy(), nil
}
