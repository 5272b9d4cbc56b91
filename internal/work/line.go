package work

import (
	"container/list"
	"sync"
)

// line is the order of a queue: first come, first served, but keys that are hurried before all others.
// It implements workqueue.Queue, whose methods are called under the queue's lock.
type line[K comparable] struct {
	urgent, routine list.List
	// places has the element of each key in routine.
	places map[K]*list.Element
	// hurried has the keys that are to be urgent when they are next added.
	hurried sync.Map
}

func (l *line[K]) Len() int { return l.urgent.Len() + l.routine.Len() }

func (l *line[K]) Push(key K) {
	l.places[key] = l.routine.PushBack(key)
	l.Touch(key)
}

func (l *line[K]) Touch(key K) {
	if _, hurried := l.hurried.LoadAndDelete(key); hurried && l.places[key] != nil {
		l.urgent.PushBack(l.routine.Remove(l.places[key]))
		delete(l.places, key)
	}
}

func (l *line[K]) Pop() K {
	first := &l.urgent
	if first.Len() == 0 {
		first = &l.routine
	}
	key := first.Remove(first.Front()).(K)
	delete(l.places, key)
	return key
}
