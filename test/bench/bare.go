package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	oneFloor, oneAtoll                  = "one-floor", "one-atoll"
	burstBefore, burstAtoll, burstAfter = "burst-before", "burst-atoll", "burst-after"
)

// measureBare measures Atoll alone: no controller in a member competes for the processors.
func (b bench) measureBare(ctx context.Context) (figures []figure, err error) {
	err = b.withFleet(ctx, true, []string{oneFloor, oneAtoll, burstBefore, burstAtoll, burstAfter}, func(f *fleet) error {
		for _, measure := range []func(context.Context) ([]figure, error){f.measureLatency, f.measureBurst, f.measureRest} {
			more, err := measure(ctx)
			if err != nil {
				return err
			}
			figures = append(figures, more...)
		}
		return nil
	})
	return figures, err
}

// measureLatency does not interleave the routes, or the status that Atoll
// writes after each workload would be charged to the floor.
func (f *fleet) measureLatency(ctx context.Context) ([]figure, error) {
	f.progress.Printf("Timing %d workloads, one at a time", f.Samples)
	floor, err := f.latencies(ctx, f.floor, oneFloor)
	if err != nil {
		return nil, err
	}
	atoll, err := f.latencies(ctx, f.throughHub, oneAtoll)
	if err != nil {
		return nil, err
	}
	var figures []figure
	for _, p := range []float64{50, 99} {
		figures = append(figures, figure{
			Name: fmt.Sprintf("One workload until all copies exist, p%g", p), Unit: "ms",
			Value: percentile(atoll, p).Seconds() * 1000, Floor: new(percentile(floor, p).Seconds() * 1000),
		})
	}
	return figures, f.settle(ctx, oneAtoll, f.Samples, briefQuiet)
}

// percentile is by nearest rank.
func percentile(samples []time.Duration, p float64) time.Duration {
	rank := int(math.Ceil(p * float64(len(samples)) / 100))
	return slices.Sorted(slices.Values(samples))[rank-1]
}

// measureBurst runs the floor before and after Atoll and takes the faster, so
// that the order of the runs cannot flatter the ratio.
func (f *fleet) measureBurst(ctx context.Context) ([]figure, error) {
	f.progress.Printf("Timing bursts of %d: the floor, Atoll, and the floor again", f.Burst)
	before, err := f.burst(ctx, f.floor, burstBefore, f.Burst, existing)
	if err != nil {
		return nil, err
	}
	d, err := f.deliver(ctx, burstAtoll, f.Burst, existing)
	if err != nil {
		return nil, err
	}
	after, err := f.burst(ctx, f.floor, burstAfter, f.Burst, existing)
	if err != nil {
		return nil, err
	}
	floor := min(before, after).Seconds()
	return []figure{
		{
			Name: "Burst until all copies exist", Unit: "s", Value: d.took.Seconds(), Floor: &floor,
			Detail: fmt.Sprintf("the floor took %.2f s before and %.2f s after; Atoll's burst took %.1f s of CPU in the manager, "+
				"%.1f s in the hub's API server and %.1f s in the members'", before.Seconds(), after.Seconds(), d.managerCPU, d.hubCPU, d.membersCPU),
		},
		{Name: "Burst as a multiple of the floor", Value: d.took.Seconds() / floor, Budget: new(4.0)},
		writesFigure("Hub writes per workload, to deliver it", d.hubWrites, f.Burst, 5),
		writesFigure("Member writes per copy", d.memberWrites, f.Burst*memberCount, 1),
	}, nil
}

func (f *fleet) measureRest(ctx context.Context) ([]figure, error) {
	f.progress.Printf("Counting writes at rest for %s", f.Rest)
	everywhere, err := startMeter(ctx, f.clusters()...)
	if err != nil {
		return nil, err
	}
	if err := rig.Pause(ctx, f.Rest); err != nil {
		return nil, err
	}
	writes, err := everywhere.read(ctx)
	if err != nil {
		return nil, err
	}
	used, err := usages(f.sandbox)
	return []figure{
		writesFigure("Writes at rest, to the hub and members", writes, 1, 0),
		{Name: "The manager's peak resident memory", Unit: "MiB", Value: used[sandbox.Manager].peakMiB, Budget: new(200.0)},
	}, err
}
