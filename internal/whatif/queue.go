package whatif

import (
	"container/heap"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/arbiter"
)

// queue is a heap of tickets, with one for each key at most.
type queue struct {
	tickets []arbiter.Ticket
	keys    sets.Set[key]
}

func (q *queue) add(t arbiter.Ticket) {
	if q.keys == nil {
		q.keys = sets.New[key]()
	}
	q.keys.Insert(t.Key)
	heap.Push(q, t)
}

func (q *queue) next() key {
	k := q.tickets[0].Key
	heap.Pop(q)
	q.keys.Delete(k)
	return k
}

func (q *queue) Len() int           { return len(q.tickets) }
func (q *queue) Less(i, j int) bool { return q.tickets[i].Compare(q.tickets[j]) < 0 }
func (q *queue) Swap(i, j int)      { q.tickets[i], q.tickets[j] = q.tickets[j], q.tickets[i] }

func (q *queue) Push(ticket any) {
	t, _ := ticket.(arbiter.Ticket)
	q.tickets = append(q.tickets, t)
}

func (q *queue) Pop() any {
	q.tickets = q.tickets[:len(q.tickets)-1]
	return nil
}
