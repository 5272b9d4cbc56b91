package main

import (
	"context"
	"errors"
	"fmt"
)

// A footprint is what the manager holds on to.
type footprint struct {
	goroutines float64
	// heapMiB is what its last collection of garbage left.
	heapMiB float64
}

func (p footprint) String() string {
	return fmt.Sprintf("%.0f goroutines and %.1f MiB of live heap", p.goroutines, p.heapMiB)
}

// within allows for other workloads at the end than at the start, and for pools that have filled.
func (p footprint) within(first footprint) bool {
	return p.goroutines <= 1.1*first.goroutines && p.heapMiB <= 1.25*first.heapMiB+2
}

func (f *fleet) footprint(ctx context.Context) (footprint, error) {
	goroutines, goroutinesErr := f.ManagerGauge(ctx, "go_goroutines")
	heap, heapErr := f.ManagerGauge(ctx, "go_gc_heap_live_bytes")
	return footprint{goroutines, heap / (1 << 20)}, errors.Join(goroutinesErr, heapErr)
}

func (f *fleet) awaitFootprint(ctx context.Context, first footprint) (last footprint, _ error) {
	err := insist(ctx, func(ctx context.Context) (err error) {
		if last, err = f.footprint(ctx); err == nil && !last.within(first) {
			err = fmt.Errorf("the manager leaks: it began with %s, and has %s", first, last)
		}
		return err
	})
	return last, err
}
