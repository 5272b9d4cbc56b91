package main

import (
	"context"
	"errors"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// A delivery is what a burst through the hub cost.
type delivery struct {
	took time.Duration
	// The writes are counted until status has settled. The client's own are left out.
	hubWrites, memberWrites tally
	// The processor times are of the burst alone. Those of clusters are their API servers'.
	managerCPU, hubCPU, membersCPU float64
}

// deliver sends a burst of n through the hub, and lets it settle.
func (f *fleet) deliver(ctx context.Context, namespace string, n int, count measure) (d delivery, err error) {
	hub, err := startMeter(ctx, f.hub)
	if err != nil {
		return d, err
	}
	members, err := startMeter(ctx, f.members...)
	if err != nil {
		return d, err
	}
	before, err := usages(f.sandbox)
	if err != nil {
		return d, err
	}
	profiled := f.profile(ctx, n)
	defer func() { err = errors.Join(err, profiled()) }()
	if d.took, err = f.burst(ctx, f.throughHub, namespace, n, count); err != nil {
		return d, err
	}
	after, err := usages(f.sandbox)
	if err != nil {
		return d, err
	}
	spent := func(name string) float64 { return after[name].cpuSeconds - before[name].cpuSeconds }
	d.managerCPU, d.hubCPU = spent(sandbox.Manager), spent(sandbox.Hub)
	for _, m := range f.members {
		d.membersCPU += spent(m.name)
	}

	if err := f.settle(ctx, namespace, n, fullQuiet); err != nil {
		return d, err
	}
	if d.hubWrites, err = hub.read(ctx); err != nil {
		return d, err
	}
	d.hubWrites = d.hubWrites.less(tally{"APPLY " + f.source.workload(namespace, workloadName(0)).resource.Resource: n})
	d.memberWrites, err = members.read(ctx)
	return d, err
}
