package scheduler

import (
	"sync"
	"time"
)

const (
	// maxEventYield is how long an Event may wait for a burst to end.
	maxEventYield = 5 * time.Second
	// maxEventsWaiting keeps them from overflowing the recorder, which drops what its queue of 1,000 cannot hold.
	maxEventsWaiting = 250
	// LullInterval is how often the end of a burst is looked for.
	LullInterval = 250 * time.Millisecond
)

// herald records Events in order. In a burst, such as a failover, it lets the hub store the decisions first.
type herald struct {
	swamped func() bool

	mu      sync.Mutex
	waiting []func()
}

func (h *herald) announce(record func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.waiting) == 0 {
		if !h.swamped() {
			record()
			return
		}
		go h.awaitLull()
	}
	if h.waiting = append(h.waiting, record); len(h.waiting) >= maxEventsWaiting {
		h.release()
	}
}

func (h *herald) awaitLull() {
	for limit := time.Now().Add(maxEventYield); h.swamped() && time.Now().Before(limit); {
		time.Sleep(LullInterval)
	}
	h.flush()
}

func (h *herald) flush() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release()
}

// release needs the lock.
func (h *herald) release() {
	for _, record := range h.waiting {
		record()
	}
	h.waiting = nil
}
