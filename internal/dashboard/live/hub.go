// Package live keeps the dashboard's picture of a hub current, with the rights of one user.
package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
	"github.com/atoll-fleet/atoll/internal/dashboard/view"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// Options choose a hub, and how much of it to follow.
type Options struct {
	Config *rest.Config
	// Name is what the user calls the hub.
	Name string
	// Namespace, if set, is the only one to follow. Home is the kubeconfig's.
	Namespace, Home string
}

// A Hub is the latest that has been seen of one.
type Hub struct {
	Client client.WithWatch

	api      *proxied.Hub
	config   *rest.Config
	identity view.Identity
	// writes counts the user's actions, each of which outdates every slow answer.
	writes atomic.Int64

	mu sync.Mutex
	// parts has what was last seen in each followed namespace.
	parts   []part
	state   func() *view.State
	changed chan struct{}
}

type part struct {
	fleet.Snapshot
	seen   bool
	outage error
}

// Connect finds out who the user is, and which namespaces are open to them.
func Connect(ctx context.Context, opts Options) (*Hub, error) {
	scheme, config := runtime.NewScheme(), rest.CopyConfig(opts.Config)
	config.QPS = -1
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	api, err := proxied.NewHub(config)
	if err != nil {
		return nil, err
	}
	hub, err := client.NewWithWatch(config, client.Options{Scheme: scheme, HTTPClient: api.Client, Log: klog.Background()})
	if err != nil {
		return nil, err
	}
	h := &Hub{Client: hub, api: api, config: config, changed: make(chan struct{})}
	h.identity = view.Identity{Hub: opts.Name, User: userName(ctx, hub)}
	h.identity.Namespaces, err = findNamespaces(ctx, hub, opts, h.identity.User)
	h.parts = make([]part, max(1, len(h.identity.Namespaces)))
	return h, err
}

// Follow watches the hub until ctx ends. It fails if it cannot begin, and outlasts any later outage.
func (h *Hub) Follow(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range len(h.parts) {
		query := fleet.Query{Policies: true, Activity: true}
		if len(h.identity.Namespaces) > 0 {
			query.Namespace = h.identity.Namespaces[i]
		}
		group.Go(func() error {
			return fleet.Follow(ctx, h.Client, query, func(s fleet.Snapshot, outage error) (bool, error) {
				h.take(i, part{s, true, outage})
				return false, nil
			})
		})
	}
	return group.Wait()
}

func (h *Hub) take(i int, p part) {
	defer h.notify()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.parts[i] = p
	if parts := slices.Clone(h.parts); !slices.ContainsFunc(parts, func(p part) bool { return !p.seen }) {
		// It is worked out once for all open pages, and not at all while there are none.
		h.state = sync.OnceValue(func() *view.State {
			all := merge(parts)
			return view.NewState(h.identity, all.Snapshot, all.outage, time.Now())
		})
	}
}

// merge takes what is cluster-wide from the first part, since each has it.
func merge(parts []part) part {
	all := parts[0]
	for _, p := range parts[1:] {
		all.Namespace = ""
		all.Workloads, all.Bindings = slices.Concat(all.Workloads, p.Workloads), slices.Concat(all.Bindings, p.Bindings)
		all.Quotas, all.Autoscalers = slices.Concat(all.Quotas, p.Quotas), slices.Concat(all.Autoscalers, p.Autoscalers)
		all.Events, all.Forbidden = slices.Concat(all.Events, p.Events), slices.Concat(all.Forbidden, p.Forbidden)
		all.Policies = slices.Concat(all.Policies, slices.DeleteFunc(slices.Clone(p.Policies), func(p fleet.Policy) bool { return p.Namespace == "" }))
		all.Overrides = slices.Concat(all.Overrides, slices.DeleteFunc(slices.Clone(p.Overrides), func(o fleet.Override) bool { return o.Namespace == "" }))
		if p.outage != nil {
			all.outage = p.outage
		}
	}
	return all
}

func (h *Hub) notify() {
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.changed)
	h.changed = make(chan struct{})
}

// State returns the latest state, which is nil until all has been read, and a channel that closes when there may be news.
func (h *Hub) State() (*view.State, <-chan struct{}) {
	h.mu.Lock()
	state, changed := h.state, h.changed
	h.mu.Unlock()
	if state == nil {
		return nil, changed
	}
	return state(), changed
}

// Outdate has every slow answer worked out again, as is due after a write.
func (h *Hub) Outdate() {
	h.writes.Add(1)
	h.notify()
}

// Snapshot takes one, which holds no more than the user may read.
func (h *Hub) Snapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	data, err := proxied.Snapshot(ctx, h.config, nil)
	if err != nil {
		return nil, err
	}
	s, err := snapshot.Read(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the hub's snapshot: %w", err)
	}
	return s, nil
}

// Work returns what one member is sent for a binding.
func (h *Hub) Work(ctx context.Context, binding client.ObjectKey, cluster string) (*clusterv1alpha1.Work, error) {
	work := &clusterv1alpha1.Work{}
	request := h.api.Get().AbsPath("apis", clusterv1alpha1.GroupVersion.String()).Namespace(binding.Namespace).Resource("works").Name(cluster + "." + binding.Name)
	if err := proxied.Decode(request.Do(ctx), work); err != nil {
		return nil, unlessUnserved(err)
	}
	return work, nil
}
