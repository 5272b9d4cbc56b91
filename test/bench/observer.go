package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	"k8s.io/client-go/tools/cache"
)

// patience bounds any one wait.
const patience = 10 * time.Minute

// A measure is something to count in Deployments.
type measure string

const (
	existing measure = "Deployments"
	assigned measure = "replicas"
	ready    measure = "ready replicas"
)

// An observer watches the Deployments of one namespace in some members. Every
// time ends by its word, whichever route wrote them.
type observer struct {
	stop    context.CancelFunc
	changed chan struct{}

	mu     sync.Mutex
	totals map[measure]int
}

// observe returns once the watches have caught up.
func observe(ctx context.Context, members []cluster, namespace string) (*observer, error) {
	ctx, stop := context.WithCancel(ctx)
	o := &observer{stop: stop, changed: make(chan struct{}, 1), totals: map[measure]int{}}
	for _, m := range members {
		if err := o.watch(ctx, m, namespace); err != nil {
			stop()
			return nil, fmt.Errorf("watching %s: %w", m.name, err)
		}
	}
	return o, nil
}

func (o *observer) watch(ctx context.Context, member cluster, namespace string) error {
	informer := appsinformers.NewDeploymentInformer(member.typed, namespace, 0, nil)
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(after any) { o.replace(nil, after) },
		UpdateFunc: o.replace,
		DeleteFunc: func(before any) { o.replace(before, nil) },
	})
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !cache.WaitForCacheSync(ctx.Done(), handler.HasSynced) {
		return context.Cause(ctx)
	}
	return nil
}

func (o *observer) replace(before, after any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.add(before, -1)
	o.add(after, +1)
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

func (o *observer) add(object any, sign int) {
	switch object := object.(type) {
	case cache.DeletedFinalStateUnknown:
		o.add(object.Obj, sign)
	case *appsv1.Deployment:
		o.totals[existing] += sign
		o.totals[assigned] += sign * int(*object.Spec.Replicas)
		o.totals[ready] += sign * int(object.Status.ReadyReplicas)
	}
}

func (o *observer) total(m measure) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.totals[m]
}

// await returns as soon as the total over all members is want.
func (o *observer) await(ctx context.Context, m measure, want int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for o.total(m) != want {
		select {
		case <-o.changed:
		case <-ctx.Done():
			return fmt.Errorf("the members have %d %s, not %d: %w", o.total(m), m, want, context.Cause(ctx))
		}
	}
	return nil
}
