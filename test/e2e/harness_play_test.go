package e2e_test

import (
	"sync"
	"testing"
)

// A play lets many stories share one run of events, such as an outage and its
// end. Each story is a sub-test, written as if the fleet were its own. An event
// happens once every story is waiting for it, or for a later one, or has ended.
type play struct {
	*scene
	events  []*event
	stories map[string]func(*scene)
}

type event struct {
	number   int
	do       func()
	expected sync.WaitGroup
	over     chan struct{}
	happened bool
}

// place holds the events that a story is still holding up.
type place struct{ ahead []*event }

func newPlay(t *testing.T) *play {
	return &play{scene: alone(t), stories: map[string]func(*scene){}}
}

// event adds the next event.
func (p *play) event(do func()) *event {
	e := &event{number: len(p.events), do: do, over: make(chan struct{})}
	p.events = append(p.events, e)
	return e
}

func (p *play) story(name string, tell func(s *scene)) { p.stories[name] = tell }

// run tells all the stories at once.
func (p *play) run() {
	var telling sync.WaitGroup
	defer telling.Wait()
	last := p.events[len(p.events)-1]
	for name, tell := range p.stories {
		for _, e := range p.events {
			e.expected.Add(1)
		}
		at := &place{ahead: p.events}
		telling.Go(func() {
			defer at.reach(last) // The -run flag may leave the story out.
			p.Run(name, func(t *testing.T) {
				s := alone(t)
				s.place = at
				// A story cleans up once the fleet is whole again.
				defer func() { <-at.reach(last).over }()
				tell(s)
			})
		})
	}

	done := 0
	defer func() {
		for _, e := range p.events[done:] {
			close(e.over)
		}
	}()
	for _, e := range p.events {
		e.expected.Wait()
		e.do()
		e.happened = true
		close(e.over)
		done++
	}
}

func (at *place) reach(e *event) *event {
	for len(at.ahead) > 0 && at.ahead[0].number <= e.number {
		at.ahead[0].expected.Done()
		at.ahead = at.ahead[1:]
	}
	return e
}

// await lets the play go on as far as an event, and returns once that has happened.
func (s *scene) await(e *event) {
	s.Helper()
	if <-s.place.reach(e).over; !e.happened {
		s.Fatal("the play broke off")
	}
}
