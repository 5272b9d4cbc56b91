package main

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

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
	watching sync.WaitGroup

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
			r.watching.Go(func() {
				follow(ctx, m.direct, list, func(object client.Object, gone bool, _ time.Time) { r.saw(sight(m.Name, object), gone) })
			})
		}
	}
	r.watching.Go(func() { follow(ctx, f.hub, &v1alpha1.ResourceBindingList{}, r.sawBinding) })
	return r
}

func (r *recorder) stop() history {
	r.cancel()
	r.watching.Wait()
	return r.history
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

func (r *recorder) sawBinding(object client.Object, _ bool, since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b, ok := object.(*v1alpha1.ResourceBinding); ok && b.Generation > r.generations[b.UID] {
		r.generations[b.UID] = b.Generation
		d := decided(b)
		d.At, d.Since = time.Now(), since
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

// follow reports every version of the objects of a kind. An informer would do, but that
// after an outage it backs off for longer than the manager does, and would miss what matters most.
// With a version that a list has found comes the time since when nothing had been heard.
func follow(ctx context.Context, c client.WithWatch, list client.ObjectList, report func(object client.Object, gone bool, since time.Time)) {
	known := map[types.UID]client.Object{}
	var deaf time.Time
	see := func(object client.Object, gone bool) {
		if known[object.GetUID()] = object; gone {
			delete(known, object.GetUID())
		}
		report(object, gone, deaf)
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
		deaf = time.Time{}
		for event := range events.ResultChan() {
			if object, ok := event.Object.(client.Object); ok {
				see(object, event.Type == watch.Deleted)
			}
		}
		deaf = time.Now()
	}
}
