package scheduler

import (
	"testing"
	"time"
)

func TestABurstIsManyDecisionsInAShortTime(t *testing.T) {
	for gap, want := range map[time.Duration]bool{time.Millisecond: true, time.Second: false} {
		var p pulse
		now := time.Now()
		for i := range 3 * burstSize {
			now = now.Add(gap)
			if p.beat(now); p.racing(now) != (want && i >= burstSize-1) {
				t.Errorf("with %s between decisions, racing is %t after %d", gap, p.racing(now), i+1)
			}
		}
		if p.racing(now.Add(burstSpan)) {
			t.Errorf("with %s between decisions, the burst does not end", gap)
		}
	}
}
