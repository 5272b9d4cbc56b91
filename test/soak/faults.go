package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

type faultKind string

const (
	killedMember     faultKind = "killed member"
	frozenMember     faultKind = "frozen member"
	slowAnswers      faultKind = "slow answers"
	throttledAnswers faultKind = "answers of 429"
	failedAnswers    faultKind = "answers of 500"
	rotatedToken     faultKind = "rotated token"
	killedLeader     faultKind = "killed leader"
	restartedHub     faultKind = "restarted hub"
)

type fault struct {
	kind faultKind
	// target is a member, or sandbox.Hub for the hub and the manager alike.
	target string
	// after is the least time since the fault before it began.
	after, length time.Duration
	// quarters is how many of every four requests a relay's fault touches. If it is even, the relay's connections are cut too.
	quarters int64
}

// drawFaults deals from a deck, so that even a short run has every kind. The leader
// is spared in the last third: a process has to live for a while to show a leak.
func drawFaults(seed uint64, n int, members []string) []fault {
	random := rand.New(rand.NewPCG(seed, 0))
	ofMembers := []faultKind{killedMember, frozenMember, slowAnswers, throttledAnswers, failedAnswers, rotatedToken}
	deal := func(kinds ...faultKind) []faultKind {
		kinds = append(kinds, ofMembers...)
		random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		return kinds
	}
	var faults []fault
	for round := 0; len(faults) < n; round++ {
		var rare []faultKind
		if round%3 == 0 {
			rare = []faultKind{restartedHub}
			if len(faults) <= 2*n/3-len(ofMembers) || round == 0 {
				rare = append(rare, killedLeader)
			}
		}
		for _, kind := range deal(rare...) {
			f := fault{
				kind: kind, target: members[random.IntN(len(members))], quarters: 1 + random.Int64N(4),
				after: time.Duration(random.Int64N(3000)) * time.Millisecond, length: time.Duration(random.Int64N(6000)) * time.Millisecond,
			}
			switch {
			case kind == killedLeader || kind == restartedHub:
				f.target = sandbox.Hub
			case kind == frozenMember && random.IntN(4) == 0:
				f.length += 25 * time.Second // It takes that long to be sure that a hang is noticed.
			case kind == killedMember && random.IntN(4) == 0:
				f.length += 8 * time.Second // Long enough for a failover to preempt.
			}
			faults = append(faults, f)
		}
	}
	return faults[:n]
}

// suffer causes the faults in order. They overlap, except that a target has one at a time.
func (f *fleet) suffer(ctx context.Context, faults []fault) (map[faultKind]int, error) {
	group, ctx := errgroup.WithContext(ctx)
	caused, busy := map[faultKind]int{}, map[string]*semaphore.Weighted{}
	for i, next := range faults {
		if busy[next.target] == nil {
			busy[next.target] = semaphore.NewWeighted(1)
		}
		turn := busy[next.target]
		if rig.Pause(ctx, next.after) != nil || turn.Acquire(ctx, 1) != nil {
			return caused, errors.Join(group.Wait(), ctx.Err())
		}
		f.progress.Printf("Fault %d of %d: %s, %s, %s", i+1, len(faults), next.kind, next.target, next.length)
		caused[next.kind]++
		group.Go(func() error {
			defer turn.Release(1)
			if err := f.cause(ctx, next); err != nil {
				return fmt.Errorf("%s, %s: %w", next.kind, next.target, err)
			}
			return nil
		})
	}
	return caused, group.Wait()
}

func (f *fleet) cause(ctx context.Context, next fault) error {
	meanwhile := rig.Pause
	if next.kind == killedMember && next.quarters%2 == 0 {
		meanwhile = f.members[next.target].relay.refuseFor
	}
	between := func(name string, begin, end func(context.Context, string) error) error {
		if err := begin(ctx, name); err != nil {
			return err
		}
		return errors.Join(meanwhile(ctx, next.length), end(ctx, name))
	}
	switch next.kind {
	case killedMember, restartedHub:
		return between(next.target, f.Stop, f.Start)
	case killedLeader:
		return between(sandbox.Manager, f.Stop, f.Start)
	case frozenMember:
		return between(next.target, f.Freeze, f.Thaw)
	case rotatedToken:
		return f.join(ctx, next.target)
	}
	relay := f.members[next.target].relay
	relay.fault.Store(&next)
	defer relay.fault.Store(nil)
	if next.quarters%2 == 0 {
		relay.server.CloseClientConnections() // The watches have to be made again, under the fault.
	}
	return rig.Pause(ctx, next.length)
}
