package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	warmUps              = 50
	warmFloor, warmAtoll = "warm-floor", "warm-atoll"
)

// A route gets one workload on its way to every member.
type route func(ctx context.Context, namespace, name string) error

// floor is the route without Atoll. It writes to all members at once.
func (f *fleet) floor(ctx context.Context, namespace, name string) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range f.members {
		group.Go(func() error { return m.apply(ctx, namespace, deployment(namespace, name, 1)) })
	}
	return group.Wait()
}

func (f *fleet) throughHub(ctx context.Context, namespace, name string) error {
	return f.hub.apply(ctx, namespace, f.source.workload(namespace, name))
}

func workloadName(i int) string { return fmt.Sprintf("workload-%d", i) }

// warmUp opens connections and fills the servers' lazy caches, on both routes.
func (f *fleet) warmUp(ctx context.Context) error {
	f.progress.Print("Warming up")
	if _, err := f.burst(ctx, f.floor, warmFloor, warmUps, existing); err != nil || f.source == nil {
		return err
	}
	if _, err := f.burst(ctx, f.throughHub, warmAtoll, warmUps, existing); err != nil {
		return err
	}
	return f.settle(ctx, warmAtoll, warmUps, briefQuiet)
}

// burst submits n workloads, and returns the time until the members count n replicas each.
func (f *fleet) burst(ctx context.Context, submit route, namespace string, n int, count measure) (time.Duration, error) {
	copies, err := observe(ctx, f.members, namespace)
	if err != nil {
		return 0, err
	}
	defer copies.stop()

	started := time.Now()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(f.Concurrency)
	for i := range n {
		group.Go(func() error { return submit(groupCtx, namespace, workloadName(i)) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	err = copies.await(ctx, count, n*memberCount)
	return time.Since(started), err
}

// latencies submits workloads one at a time, and returns for each the time until all its copies exist.
func (f *fleet) latencies(ctx context.Context, submit route, namespace string) ([]time.Duration, error) {
	copies, err := observe(ctx, f.members, namespace)
	if err != nil {
		return nil, err
	}
	defer copies.stop()

	samples := make([]time.Duration, f.Samples)
	for i := range samples {
		started := time.Now()
		if err := submit(ctx, namespace, workloadName(i)); err != nil {
			return nil, err
		}
		if err := copies.await(ctx, existing, (i+1)*memberCount); err != nil {
			return nil, err
		}
		samples[i] = time.Since(started)
	}
	return samples, nil
}
