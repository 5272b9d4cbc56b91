package autoscale

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/work"
)

// firstListPatience is how long the first requests wait for members' pods.
const firstListPatience = 10 * time.Second

// feeds fill the store, each from one member. They start on demand, since a
// fleet without an HPA controller should not pay for a second copy of its pods.
type feeds struct {
	fleet *members.Fleet
	store *podstore.Store
	queue *work.Queue[string]

	mu      sync.Mutex
	started time.Time
	running map[string]feed
}

type feed struct {
	*members.PodWatch
	session *members.Session
}

func newFeeds(fleet *members.Fleet, store *podstore.Store) *feeds {
	f := &feeds{fleet: fleet, store: store, queue: work.NewQueue[string]("pod-feeds"), running: map[string]feed{}}
	fleet.OnChange(f.queue.Add)
	return f
}

// start returns once the feeds run, and have had their time to catch up.
func (f *feeds) start(ctx context.Context) {
	f.mu.Lock()
	if f.started.IsZero() {
		f.started = time.Now()
		for _, state := range f.fleet.States() {
			f.queue.Add(state.Name)
		}
	}
	started := f.started
	f.mu.Unlock()

	ctx, cancel := context.WithDeadline(ctx, started.Add(firstListPatience))
	defer cancel()
	expected := func(state *members.State) bool {
		return (state.Session != nil || !state.Judged) && f.behind(state) != nil
	}
	// Members that are still behind are named to the caller.
	_ = wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(f.fleet.States(), expected), nil
	})
}

// unseen says why a member's replicas cannot be judged by the store. It is nil if they can.
func (f *feeds) unseen(member, namespace string) error {
	state := f.fleet.State(member)
	if state == nil {
		return fmt.Errorf("member %s has replicas, and is no longer registered", member)
	}
	if !opens(state, namespace) {
		return fmt.Errorf("member %s has replicas, and no longer allows the namespace", member)
	}
	if err := f.behind(state); err != nil || state.Healthy {
		return err
	}
	return fmt.Errorf("member %s is unhealthy: %s", member, state.Message)
}

// behind says why a member's pods may not be as the store has them. It is nil if they are.
func (f *feeds) behind(state *members.State) error {
	if err := state.Silence(); err != nil {
		return err
	}
	f.mu.Lock()
	current := f.running[state.Name]
	f.mu.Unlock()
	err := members.ErrNotSynced
	if current.session == state.Session {
		err = current.Err()
	}
	if err != nil {
		return fmt.Errorf("the pods of member %s are not current: %w", state.Name, err)
	}
	return nil
}

func (f *feeds) run(ctx context.Context) {
	f.queue.Run(ctx, 1, f.connect)
	for _, current := range f.running {
		current.Stop()
	}
}

// connect gives a member a feed from its present session. Without one, its pods stay as last seen.
func (f *feeds) connect(_ context.Context, name string) (time.Duration, error) {
	state := f.fleet.State(name)
	f.mu.Lock()
	current, wanted := f.running[name], !f.started.IsZero()
	f.mu.Unlock()
	if !wanted || state != nil && state.Session == current.session {
		return 0, nil
	}
	if current.session != nil {
		current.Stop()
	}
	if state == nil {
		f.store.Replace(name, nil)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if delete(f.running, name); state != nil && state.Session != nil {
		f.running[name] = feed{members.WatchPods(state.Session, sink{f.store, name}), state.Session}
	}
	return 0, nil
}

// sink puts one member's pods into the store.
type sink struct {
	store   *podstore.Store
	cluster string
}

func (s sink) Trim(pod *corev1.Pod) podstore.Pod { return podstore.Trim(s.cluster, pod) }
func (s sink) Replace(pods []podstore.Pod)       { s.store.Replace(s.cluster, pods) }
func (s sink) Set(pod podstore.Pod)              { s.store.Set(pod) }
func (s sink) Remove(pod podstore.Pod)           { s.store.Remove(pod.NamespacedName) }
