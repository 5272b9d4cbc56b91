package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// A contender gets Deployments to the members of a sandbox.
type contender struct {
	name string
	// atoll is its binary, if it is Atoll.
	atoll string
	// source returns the way to ask the hub. It is nil for the floor, which does not.
	source func(hasty bool) source
	// start runs any other control plane, until stop is called.
	start func(ctx context.Context, f *fleet, hasty bool) (pids []int, stop func() error, err error)
}

// A row is one kind of work, and how many times better than the peer Atoll aims to be.
type row struct {
	name, unit string
	aim        float64
}

var (
	burstRow    = row{"Burst until all copies exist", "s", 10}
	latencyRow  = row{"One Deployment until all copies exist, p50", "ms", 5}
	failoverRow = row{"Off a killed member, with no grace", "s", 10}
	writesRow   = row{"Hub writes per workload, the user's aside", "", 0}
	cpuRow      = row{"CPU for the burst: control plane, hub API server and etcd", "s", 10}
	memoryRow   = row{"The control plane's peak memory", "MiB", 3}
)

// results has a contender's value of each row, from each round.
type results map[row][]float64

// runPeer has the contenders take turns, each on sandboxes of its own.
func (b bench) runPeer(ctx context.Context, r *report) error {
	peer, err := newKarmada(b.peer)
	if err != nil {
		return err
	}
	contenders := []contender{
		{name: "Karmada", source: func(bool) source { return karmadaDeployments{} }, start: peer.start},
		{name: "Atoll", source: func(hasty bool) source { return deployments{hasty} }, atoll: b.atoll},
		{name: "the floor"},
	}
	all := []results{{}, {}, {}}
	for round := range b.Rounds {
		for i, c := range contenders {
			b.progress.Printf("Round %d of %d: %s", round+1, b.Rounds, c.name)
			if err := errors.Join(b.contend(ctx, c, false, all[i]), b.contend(ctx, c, true, all[i])); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			b.progress.Printf("%s so far: %v", c.name, all[i])
		}
	}
	r.add(deployments{}.name(), compare(all[0], all[1], all[2]))
	return nil
}

func compare(peer, atoll, floor results) (figures []figure) {
	for _, r := range []row{burstRow, latencyRow, failoverRow, writesRow, cpuRow, memoryRow} {
		f := figure{
			Name: r.name, Unit: r.unit, Value: median(atoll[r]), Peer: new(median(peer[r])), Budget: new(4.0),
			Detail: fmt.Sprintf("Atoll %.4g, the peer %.4g", atoll[r], peer[r]),
		}
		if r.aim > 0 {
			f.Budget = new(*f.Peer / r.aim)
		}
		if len(floor[r]) > 0 {
			f.Floor = new(median(floor[r]))
			f.Detail += fmt.Sprintf(", the floor %.4g", floor[r])
		}
		figures = append(figures, f)
	}
	return figures
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// contend measures delivery, or with hasty timers a failover.
func (b bench) contend(ctx context.Context, c contender, hasty bool, into results) error {
	if b.atoll, b.source = c.atoll, nil; c.source != nil {
		b.source = c.source(hasty)
	} else if hasty {
		return nil
	}
	return b.withEmptyFleet(ctx, true, func(f *fleet) (err error) {
		var pids []int
		if c.start != nil {
			var stop func() error
			if pids, stop, err = c.start(ctx, f, hasty); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, stop()) }()
		} else if c.atoll != "" {
			pids = make([]int, 1)
			if pids[0], err = f.sandbox.PID(sandbox.Manager); err != nil {
				return err
			}
		}
		if hasty {
			return f.contendFailover(ctx, into)
		}
		return f.contendDelivery(ctx, pids, into)
	})
}

func (f *fleet) contendDelivery(ctx context.Context, plane []int, into results) error {
	if err := f.prepare(ctx, []string{oneAtoll, burstAtoll}); err != nil {
		return err
	}
	submit := f.throughHub
	if f.source == nil {
		submit = f.floor
	}
	latencies, err := f.latencies(ctx, submit, oneAtoll)
	if err != nil {
		return err
	}
	into[latencyRow] = append(into[latencyRow], percentile(latencies, 50).Seconds()*1000)
	if f.source == nil {
		took, err := f.burst(ctx, submit, burstAtoll, f.Burst, existing)
		into[burstRow] = append(into[burstRow], took.Seconds())
		return err
	}

	server, serverErr := f.sandbox.PID(sandbox.Hub)
	etcd, etcdErr := f.sandbox.EtcdPID(sandbox.Hub)
	if err := errors.Join(serverErr, etcdErr, f.settle(ctx, oneAtoll, f.Samples, briefQuiet)); err != nil {
		return err
	}
	charged := append([]int{server, etcd}, plane...)
	before, err := usageOf(charged...)
	if err != nil {
		return err
	}
	d, err := f.deliver(ctx, burstAtoll, f.Burst, existing)
	if err != nil {
		return err
	}
	after, err := usageOf(charged...)
	own, ownErr := usageOf(plane...)
	for r, value := range map[row]float64{
		burstRow: d.took.Seconds(), writesRow: float64(d.hubWrites.total()) / float64(f.Burst), cpuRow: after.cpuSeconds - before.cpuSeconds, memoryRow: own.peakMiB,
	} {
		into[r] = append(into[r], value)
	}
	f.progress.Printf("The burst wrote to the hub: %s", d.hubWrites)
	return errors.Join(err, ownErr)
}

func (f *fleet) contendFailover(ctx context.Context, into results) error {
	if err := f.createNamespace(ctx, liveAtoll); err != nil {
		return err
	}
	if _, err := f.burst(ctx, f.throughHub, liveAtoll, f.Live, existing); err != nil {
		return err
	}
	if err := f.settle(ctx, liveAtoll, f.Live, briefQuiet); err != nil {
		return err
	}
	return f.afterKill(ctx, func(copies *observer, killed time.Time) error {
		err := copies.await(ctx, assigned, f.Live*memberCount)
		into[failoverRow] = append(into[failoverRow], time.Since(killed).Seconds())
		return err
	})
}
