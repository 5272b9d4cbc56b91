package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/test/rig"
)

// A recorder makes a history from watches of its own, which pass through no relay.
type recorder struct {
	cancel   context.CancelFunc
	watching errgroup.Group

	mu      sync.Mutex
	history history
	// The last of each, to leave out versions that differ in nothing that matters here.
	sightings   map[types.UID]sighting
	generations map[types.UID]int64
}

func record(ctx context.Context, f *fleet) *recorder {
	r := &recorder{sightings: map[types.UID]sighting{}, generations: map[types.UID]int64{}}
	ctx, r.cancel = context.WithCancel(ctx)
	for _, m := range f.members {
		r.history.MilliCPU = int64(m.Nodes) * m.Allocatable.Cpu().MilliValue()
		for _, list := range []client.ObjectList{&appsv1.DeploymentList{}, &batchv1.JobList{}} {
			r.watching.Go(func() error {
				follow(ctx, m.direct, list, func(object client.Object, gone bool) { r.saw(sight(m.Name, object), gone) })
				return nil
			})
		}
	}
	r.watching.Go(func() error { return f.followBindings(ctx, r.sawBinding) })
	return r
}

// stop returns an error if the history lacks decisions.
func (r *recorder) stop() (history, error) {
	r.cancel()
	err := r.watching.Wait()
	return r.history, err
}

func (r *recorder) wished(w workload) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Wishes = append(r.history.Wishes, wish{time.Now(), w})
}

func (r *recorder) enlarged() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Enlarged = time.Now()
}

func (r *recorder) saw(s sighting, gone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.Gone = gone; s != r.sightings[s.Copy] {
		r.sightings[s.Copy] = s
		s.At = time.Now()
		r.history.Sightings = append(r.history.Sightings, s)
	}
}

func (r *recorder) sawBinding(b *v1alpha1.ResourceBinding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b.Generation > r.generations[b.UID] {
		r.generations[b.UID] = b.Generation
		d := decided(b)
		d.At = time.Now()
		r.history.Decisions = append(r.history.Decisions, d)
	}
}

// last returns the latest sighting of each copy.
func (r *recorder) last() map[types.UID]sighting {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.sightings)
}

func (r *recorder) sawEveryKind() error {
	var served, ran bool
	for _, s := range r.last() {
		served, ran = served || s.Ready > 0, ran || s.Ran
	}
	if !served || !ran {
		return errors.New("no Deployment has become ready, or no Job has run")
	}
	return nil
}

// followBindings reports every version of every binding. It reads the hub's etcd, since an API server
// that has been restarted takes the manager's writes some seconds before it serves watches.
func (f *fleet) followBindings(ctx context.Context, report func(*v1alpha1.ResourceBinding)) error {
	etcd, err := f.HubEtcd(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	defer func() { _ = etcd.Close() }() // It reports its own end as an error.
	for changes := range etcd.Watch(ctx, "/registry/atoll.io/resourcebindings/"+namespace+"/", clientv3.WithPrefix(), clientv3.WithRev(1), clientv3.WithFilterDelete()) {
		for _, change := range changes.Events {
			binding := &v1alpha1.ResourceBinding{}
			if err := json.Unmarshal(change.Kv.Value, binding); err != nil {
				return fmt.Errorf("reading %s from the hub's etcd: %w", change.Kv.Key, err)
			}
			report(binding)
		}
	}
	if ctx.Err() == nil {
		return errors.New("the watch of the hub's etcd ended early")
	}
	return nil
}

// follow reports every version of the objects of a kind. An informer would do, but that
// after an outage it backs off for longer than the manager does, and would miss what matters most.
func follow(ctx context.Context, c client.WithWatch, list client.ObjectList, report func(object client.Object, gone bool)) {
	known := map[types.UID]client.Object{}
	see := func(object client.Object, gone bool) {
		if known[object.GetUID()] = object; gone {
			delete(known, object.GetUID())
		}
		report(object, gone)
	}
	for ; ctx.Err() == nil; _ = rig.Pause(ctx, 50*time.Millisecond) {
		if c.List(ctx, list, client.InNamespace(namespace)) != nil {
			continue
		}
		missing := maps.Clone(known)
		_ = meta.EachListItem(list, func(item runtime.Object) error { // It is a list, and this returns no error.
			object := item.DeepCopyObject().(client.Object)
			delete(missing, object.GetUID())
			see(object, false)
			return nil
		})
		for _, object := range missing {
			see(object, true)
		}
		events, err := c.Watch(ctx, list, client.InNamespace(namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
		if err != nil {
			continue
		}
		for event := range events.ResultChan() {
			if object, ok := event.Object.(client.Object); ok {
				see(object, event.Type == watch.Deleted)
			}
		}
	}
}
