package members

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fixed returns a fleet that connects to nothing, and has only States to give.
func Fixed(states []*State) *Fleet { return &Fleet{sorted: states} }

// Kinds returns those that the member was last seen to serve, in no order.
func (s *Session) Kinds() []schema.GroupVersionKind {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Keys(s.resources))
}
