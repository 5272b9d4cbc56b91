package scheduler

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 200) }

func named(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: "shop", Name: name}
}

// consume runs a script, and returns the keys handed out in the hour after it
// began, as "name@time". The key "slow" takes a second, and the others no time.
func consume(t *testing.T, script func(q *queue)) (handed []string) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		q := newQueue(func(key types.NamespacedName) ticket {
			t := map[string]arbiter.Ticket{"urgent": {Priority: 10, Created: start}, "young": {Created: start}, "lowly": {Priority: -1}}[key.Name]
			t.Key = key
			return ticket{t, key.Name == "routine"}
		})
		go script(q)
		synctest.Wait()
		for key, now, ok := q.next(ctx); ok; key, now, ok = q.next(ctx) {
			handed = append(handed, fmt.Sprintf("%s@%s", key.Name, now.Sub(start)))
			if key.Name == "slow" {
				time.AfterFunc(time.Second, func() { q.done(key) })
			} else {
				q.done(key)
			}
		}
	})
	return handed
}

func TestQueue(t *testing.T) {
	a, b, urgent, slow := named("a"), named("b"), named("urgent"), named("slow")
	in := func(d time.Duration) time.Time { return time.Now().Add(d) }
	for name, e := range map[string]struct {
		script func(q *queue)
		want   []string
	}{
		"by priority, age and name, once each": {
			func(q *queue) { q.add(named("lowly"), named("young"), b, a, urgent, a) },
			[]string{"urgent@0s", "a@0s", "b@0s", "young@0s", "lowly@0s"},
		},
		"a routine look comes last in its priority": {
			func(q *queue) { q.add(named("lowly"), named("routine"), named("young")) },
			[]string{"young@0s", "routine@0s", "lowly@0s"},
		},
		"one deadline releases its keys together": {
			func(q *queue) {
				q.addAt(a, in(time.Second))
				q.addAt(b, in(time.Minute))
				q.addAt(urgent, in(time.Second))
			},
			[]string{"urgent@1s", "a@1s", "b@1m0s"},
		},
		"the earliest timer counts": {
			func(q *queue) {
				q.addAt(a, in(time.Minute))
				q.addAt(a, in(time.Second))
				q.addAt(a, in(2*time.Second))
			},
			[]string{"a@1s"},
		},
		"being handed out ends all waits": {
			func(q *queue) { q.addAt(a, in(time.Minute)); q.park(a); q.add(a); time.Sleep(time.Second); q.sweep() },
			[]string{"a@0s"},
		},
		"a busy key waits, and holds up no other": {
			func(q *queue) { q.add(slow); time.Sleep(time.Millisecond); q.add(slow, a) },
			[]string{"slow@0s", "a@1ms", "slow@1s"},
		},
		"sweeps are spaced, and none is lost": {
			func(q *queue) {
				q.park(a)
				time.Sleep(time.Second)
				q.sweep()
				time.Sleep(time.Millisecond)
				q.park(a)
				q.sweep()
			},
			[]string{"a@1s", "a@1.2s"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := consume(t, e.script); !slices.Equal(got, e.want) {
				t.Errorf("got %v, want %v", got, e.want)
			}
		})
	}
}

func TestFreedRoomIsOfferedToTheUrgentFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(func(key types.NamespacedName) ticket {
			return ticket{Ticket: arbiter.Ticket{Key: key, Priority: map[string]int32{"urgent": 10}[key.Name]}}
		})
		var handed []string
		take := func() {
			key, _, _ := q.next(t.Context())
			if handed = append(handed, key.Name); key.Name == "urgent" {
				q.park(key)
			}
			q.done(key)
		}
		q.add(named("urgent"))
		q.sweep()
		take()
		// The next sweep is not due yet, and the urgent key has heard of all room that there is.
		q.add(named("a"))
		take()
		q.sweep()
		q.add(named("b"))
		take()
		take()
		if want := []string{"urgent", "a", "urgent", "b"}; !slices.Equal(handed, want) {
			t.Errorf("handed out %v, want %v", handed, want)
		}
	})
}

func TestAKeyThatIsRoutineNoMoreMovesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		edited := ""
		q := newQueue(func(key types.NamespacedName) ticket { return ticket{arbiter.Ticket{Key: key}, key.Name != edited} })
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		q.add(named("a"), named("b"), named("c"), named("d"))
		var handed string
		for key, _, ok := q.next(ctx); ok; key, _, ok = q.next(ctx) {
			if handed += key.Name; handed == "a" {
				edited = "d"
				q.add(named("c"), named("d"))
			}
			q.done(key)
		}
		if handed != "adbc" || q.backlog() != 0 {
			t.Errorf("handed out %q, with %d left", handed, q.backlog())
		}
	})
}

func TestEndlessSweepsLeaveOthersATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(func(key types.NamespacedName) ticket { return ticket{Ticket: arbiter.Ticket{Key: key}} })
		q.add(named("a"), named("b"), named("c"), named("d"), named("z"))
		for range 20 {
			key, _, _ := q.next(t.Context())
			if key.Name == "z" {
				return
			}
			q.park(key)
			q.sweep()
			time.Sleep(sweepInterval * 2 / 5)
			q.done(key)
		}
		t.Error("the parked keys take every turn")
	})
}

func TestTheLineIsInOrderHoweverKeysArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := newQueue(func(key types.NamespacedName) ticket { return ticket{Ticket: arbiter.Ticket{Key: key}} })
		all := sets.New[string]()
		for _, names := range rapid.SliceOf(rapid.SliceOf(rapid.StringMatching("[a-e]{2}"))).Draw(t, "arrivals") {
			var keys []types.NamespacedName
			for _, name := range names {
				keys = append(keys, named(name))
			}
			q.lineUp(keys)
			all.Insert(names...)
		}
		var got []string
		for _, ticket := range slices.Backward(q.line) {
			got = append(got, ticket.Key.Name)
		}
		if want := sets.List(all); !slices.Equal(got, want) {
			t.Errorf("the line is %v, want %v", got, want)
		}
	})
}
