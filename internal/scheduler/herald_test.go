package scheduler

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestEventsYieldToABurstForAWhileAndKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var swamped atomic.Bool
		h, recorded := &herald{swamped: swamped.Load}, ""
		announce := func(name string) { h.announce(func() { recorded += name }) }
		after := func(d time.Duration, want string) {
			t.Helper()
			time.Sleep(d)
			if synctest.Wait(); recorded != want {
				t.Fatalf("got %q, want %q", recorded, want)
			}
		}

		announce("a")
		swamped.Store(true)
		announce("b")
		after(maxEventYield/2, "a")
		swamped.Store(false)
		announce("c")
		after(LullInterval, "abc")

		swamped.Store(true)
		announce("d")
		after(maxEventYield, "abcd")

		recorded = ""
		for range maxEventsWaiting + 1 {
			announce("e")
		}
		after(0, strings.Repeat("e", maxEventsWaiting))
		after(maxEventYield, strings.Repeat("e", maxEventsWaiting+1))
	})
}
