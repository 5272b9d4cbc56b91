package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll-fleet/atoll/test/rig"
)

// patience bounds any one wait. It is longer than the manager's longest back-off.
const patience = 3 * time.Minute

type soak struct {
	atoll    string
	seed     uint64
	faults   int
	rest     time.Duration
	sabotage bool
	progress *log.Logger
}

// An outcome is what a soak did, and what it found.
type outcome struct {
	seed         uint64
	faults       map[faultKind]int
	acts         int
	verdict      verdict
	first, final footprint
}

func (o outcome) String() string {
	var kinds []string
	total := 0
	for _, kind := range slices.Sorted(maps.Keys(o.faults)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", o.faults[kind], kind))
		total += o.faults[kind]
	}
	v := o.verdict
	return fmt.Sprintf("Seed %d: %d acts of users, under %d faults (%s)\n"+
		"Checked: %d deletions, %d steps of moves, %d preemptions, %d growths, %d Jobs\nThe manager began with %s, and ended with %s\n",
		o.seed, o.acts, total, strings.Join(kinds, ", "), v.deletions, v.moves, v.preemptions, v.growths, v.jobs, o.first, o.final)
}

func (o outcome) err() error {
	var errs []error
	for _, b := range o.verdict.breaches {
		errs = append(errs, b)
	}
	return errors.Join(errs...)
}

// run returns an error if the soak could not go on, or the fleet did not come to
// rest. The outcome has the breaches of rules on the way.
func (s soak) run(ctx context.Context, dir string) (o outcome, err error) {
	o.seed = s.seed
	s.progress.Printf("Seed %d", s.seed)
	f, err := startFleet(ctx, s.atoll, dir, s.progress)
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, f.stop()) }()

	r := record(ctx, f)
	defer func() {
		h, gap := r.stop()
		o.verdict, o.acts = h.check(), len(h.Wishes)
		err = errors.Join(err, gap, h.save(filepath.Join(dir, "history.json")))
	}()
	users := newUsers(s.seed, f, r)
	if err := users.begin(ctx); err != nil {
		return o, err
	}
	if o.first, err = f.footprint(ctx); err != nil {
		return o, err
	}
	if o.faults, err = s.storm(ctx, f, users); err != nil {
		return o, err
	}

	s.progress.Print("Adding room for all that waits, and letting the fleet come to rest")
	r.enlarged()
	if err := f.enlarge(ctx); err != nil {
		return o, err
	}
	if err := f.awaitRest(ctx, users.alive(), s.rest); err != nil {
		return o, err
	}
	if o.final, err = f.awaitFootprint(ctx, o.first); err != nil || !s.sabotage {
		return o, err
	}
	s.progress.Print("Breaking rules on purpose")
	return o, sabotage(ctx, f, r, users.alive())
}

// storm keeps the users busy until the last fault has ended.
func (s soak) storm(ctx context.Context, f *fleet, users users) (caused map[faultKind]int, _ error) {
	group, ctx := errgroup.WithContext(ctx)
	over := make(chan struct{})
	for _, u := range users {
		group.Go(func() error { return u.work(ctx, over) })
	}
	group.Go(func() (err error) {
		defer close(over)
		caused, err = f.suffer(ctx, drawFaults(s.seed, s.faults, f.memberNames()))
		return err
	})
	err := group.Wait()
	return caused, err
}

func insist(ctx context.Context, try func(context.Context) error) error {
	return rig.Insist(ctx, 250*time.Millisecond, patience, try)
}
