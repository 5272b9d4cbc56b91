package live

import (
	"context"
	"sync"
	"time"

	"github.com/atoll-fleet/atoll/internal/dashboard/view"
)

const (
	// An answer is kept for shortestRest, or for restFactor times as long as it
	// took, so that an open page does not keep the manager of a large fleet busy.
	shortestRest = 3 * time.Second
	restFactor   = 10
	// expiry is how long past due an answer is still shown while the next is worked out.
	expiry = 30 * time.Second
)

// Slow is an answer that no watch gives. It is worked out in the background, and only while someone asks.
type Slow[T any] struct {
	hub   *Hub
	start func()

	mu      sync.Mutex
	answer  view.Answer[T]
	running bool
	due     time.Time
	// basis is that of the latest run, and answered that of answer.
	basis, answered string
	writes          int64
}

// NewSlow returns an answer that can be worked out until ctx ends.
func NewSlow[T any](ctx context.Context, hub *Hub, compute func(context.Context) (*T, error)) *Slow[T] {
	s := &Slow[T]{hub: hub, answer: view.Answer[T]{Gap: view.Loading()}}
	s.start = func() {
		began := time.Now()
		value, err := compute(ctx)
		defer hub.notify()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running, s.answer, s.answered = false, view.NewAnswer(value, err), s.basis
		s.due = time.Now().Add(shortestRest)
		if err == nil {
			s.due = time.Now().Add(max(shortestRest, restFactor*time.Since(began)))
		}
	}
	return s
}

// Peek returns the latest answer at once. A new one is begun if that is old, or if basis, which stands for what it depends on, has changed.
func (s *Slow[T]) Peek(basis string) view.Answer[T] {
	answer, _ := s.peek(basis)
	return answer
}

// Current is Peek for a verdict, which would mislead once its basis has changed.
func (s *Slow[T]) Current(basis string) view.Answer[T] {
	if answer, answered := s.peek(basis); answered == basis {
		return answer
	}
	return view.Answer[T]{Gap: view.Loading()}
}

func (s *Slow[T]) peek(basis string) (_ view.Answer[T], answered string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	overdue := time.Since(s.due)
	if overdue > expiry {
		s.answer = view.Answer[T]{Gap: view.Loading()}
	}
	if writes := s.hub.writes.Load(); !s.running && (basis != s.basis || writes != s.writes || overdue > 0) {
		s.running, s.basis, s.writes = true, basis, writes
		go s.start()
	}
	return s.answer, s.answered
}
