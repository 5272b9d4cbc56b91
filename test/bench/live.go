package main

import (
	"context"
	"time"
)

const liveFloor, liveAtoll = "live-floor", "live-atoll"

// measureLive measures on members whose controllers make pods, and report them ready.
func (b bench) measureLive(ctx context.Context) (figures []figure, err error) {
	err = b.withFleet(ctx, false, []string{liveFloor, liveAtoll}, func(f *fleet) error {
		readiness, err := f.measureReadiness(ctx)
		if err != nil {
			return err
		}
		failover, err := f.measureFailover(ctx)
		figures = append(append(figures, readiness...), failover...)
		return err
	})
	return figures, err
}

func (f *fleet) measureReadiness(ctx context.Context) ([]figure, error) {
	f.progress.Printf("Timing %d workloads until they are ready", f.Live)
	floor, err := f.burst(ctx, f.floor, liveFloor, f.Live, ready)
	if err != nil {
		return nil, err
	}
	d, err := f.deliver(ctx, liveAtoll, f.Live, ready)
	if err != nil {
		return nil, err
	}
	return []figure{
		{Name: "Live burst until all replicas are ready", Unit: "s", Value: d.took.Seconds(), Floor: new(floor.Seconds())},
		writesFigure("Hub writes per workload, until it is ready", d.hubWrites, f.Live, 10),
	}, nil
}

func (f *fleet) measureFailover(ctx context.Context) (figures []figure, _ error) {
	err := f.afterKill(ctx, func(copies *observer, killed time.Time) error {
		if err := copies.await(ctx, assigned, f.Live*memberCount); err != nil {
			return err
		}
		held := time.Since(killed)
		err := copies.await(ctx, ready, f.Live*memberCount)
		figures = []figure{
			{Name: "Failover until the survivors hold every replica", Unit: "s", Value: held.Seconds(), Budget: new(20.0)},
			{Name: "Failover until those are ready", Unit: "s", Value: time.Since(killed).Seconds()},
		}
		return err
	})
	return figures, err
}

// afterKill kills a member's API server, and has the survivors' copies followed from then on.
func (f *fleet) afterKill(ctx context.Context, follow func(copies *observer, killed time.Time) error) error {
	victim, survivors := f.members[0], f.members[1:]
	copies, err := observe(ctx, survivors, liveAtoll)
	if err != nil {
		return err
	}
	defer copies.stop()

	f.progress.Printf("Killing the API server of %s", victim.name)
	killed := time.Now()
	if err := f.sandbox.Stop(ctx, victim.name); err != nil {
		return err
	}
	return follow(copies, killed)
}
