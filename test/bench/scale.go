package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// growth is how many times larger the scale suite's second burst is than its first.
const growth = 10

// runScale compares a burst with one that is ten times as large, and restarts the manager over the latter.
func (b bench) runScale(ctx context.Context, r *report) error {
	b.source, b.Nodes = deployments{}, max(b.Nodes, nodesFor(warmUps+growth*b.Burst+1))
	var took, peak [2]float64
	var restart []figure
	for i, n := range []int{b.Burst, growth * b.Burst} {
		if err := b.withFleet(ctx, true, []string{burstAtoll, oneAtoll}, func(f *fleet) error {
			f.progress.Printf("Timing a burst of %d", n)
			d, err := f.deliver(ctx, burstAtoll, n, existing)
			if err != nil {
				return err
			}
			used, err := usages(f.sandbox)
			if took[i], peak[i] = d.took.Seconds(), used[sandbox.Manager].peakMiB; err == nil && i == 1 {
				restart, err = f.measureRestart(ctx)
			}
			return err
		}); err != nil {
			return err
		}
	}
	r.add(b.source.name(), append([]figure{
		{Name: "Ten times the burst, in multiples of its time", Value: took[1] / took[0], Budget: new(12.0), Detail: fmt.Sprintf("%.1f s and %.1f s", took[0], took[1])},
		{Name: "Ten times the burst, in multiples of its memory", Value: peak[1] / peak[0], Budget: new(12.0), Detail: fmt.Sprintf("%.0f MiB and %.0f MiB", peak[0], peak[1])},
	}, restart...))
	return nil
}

// measureRestart submits one workload at the worst time: as a new manager, with its caches just filled, begins to go over all the others.
func (f *fleet) measureRestart(ctx context.Context) ([]figure, error) {
	f.progress.Print("Restarting the manager")
	copies, err := observe(ctx, f.members, oneAtoll)
	if err != nil {
		return nil, err
	}
	defer copies.stop()
	members, err := startMeter(ctx, f.members...)
	if err != nil {
		return nil, err
	}
	var led, synced, delivered time.Time
	if err := restartManager(ctx, f.sandbox, func() error {
		var err error
		led, synced, err = awaitCaches(ctx, f.sandbox, memberCount)
		err = errors.Join(err, f.throughHub(ctx, oneAtoll, workloadName(0)), copies.await(ctx, existing, memberCount))
		delivered = time.Now()
		return err
	}); err != nil {
		return nil, err
	}
	for _, queue := range []string{"atoll_scheduler_queue_depth", "atoll_delivery_queue_depth", "workqueue_depth"} {
		if err := awaitGauge(ctx, f.sandbox, queue, 0); err != nil {
			return nil, err
		}
	}
	if err := f.settle(ctx, oneAtoll, 1, fullQuiet); err != nil {
		return nil, err
	}
	writes, err := members.read(ctx)
	used, usageErr := usages(f.sandbox)
	return []figure{
		{
			Name: "A new workload, once a restarted manager's caches are filled", Unit: "s", Value: delivered.Sub(synced).Seconds(), Budget: new(2.0),
			Detail: fmt.Sprintf("they were filled %.1f s after it won the lease", synced.Sub(led).Seconds()),
		},
		writesFigure("Other writes to members after that restart", writes.less(tally{"APPLY deployments": memberCount}), 1, 0),
		{Name: "The restarted manager's peak resident memory", Unit: "MiB", Value: used[sandbox.Manager].peakMiB},
	}, errors.Join(err, usageErr)
}

// restartManager kills it, and calls meanwhile as the next one starts.
func restartManager(ctx context.Context, s *sandbox.Sandbox, meanwhile func() error) error {
	if err := s.Stop(ctx, sandbox.Manager); err != nil {
		return err
	}
	started := make(chan error)
	go func() { started <- s.Start(ctx, sandbox.Manager) }()
	return errors.Join(meanwhile(), <-started)
}

// awaitCaches returns when a new manager came to lead, and when it had filled its caches of the hub and of every member.
func awaitCaches(ctx context.Context, s *sandbox.Sandbox, members int) (led, synced time.Time, err error) {
	err = awaitGauge(ctx, s, "atoll_delivery_pending_removals", 0) // Only a leader exports it.
	led = time.Now()
	err = errors.Join(err, awaitGauge(ctx, s, "atoll_manager_leading", 1),
		awaitGauge(ctx, s, "atoll_member_healthy", float64(members)), awaitGauge(ctx, s, "atoll_source_unlisted_kinds", 0))
	return led, time.Now(), err
}

// awaitGauge waits until the series of one of the manager's gauges add up to a value.
func awaitGauge(ctx context.Context, s *sandbox.Sandbox, name string, want float64) error {
	return insist(ctx, func(ctx context.Context) error {
		sum, err := s.ManagerGauge(ctx, name)
		if err == nil && sum != want {
			return fmt.Errorf("%s is %g, not %g", name, sum, want)
		}
		return err
	})
}

func insist(ctx context.Context, try func(context.Context) error) error {
	return rig.Insist(ctx, 100*time.Millisecond, 2*time.Minute, try)
}
