package scheduler

import (
	"sync"
	"time"
)

// A burst is this many decisions within that time.
const (
	burstSize = 16
	burstSpan = 2 * time.Second
)

// pulse remembers when the last few decisions were stored.
type pulse struct {
	mu     sync.Mutex
	beats  [burstSize]time.Time
	oldest int
}

func (p *pulse) beat(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.beats[p.oldest], p.oldest = now, (p.oldest+1)%burstSize
}

func (p *pulse) racing(now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return now.Sub(p.beats[p.oldest]) < burstSpan
}
