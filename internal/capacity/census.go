package capacity

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Census is how one owner's pods fare in a member. Those that are terminating are left out.
type Census struct {
	// Bound are on nodes, whatever their revision. For the Unschedulable, kube-scheduler has found none.
	Bound, Unschedulable int32
	// Since is when the first of those was found unschedulable, and Message is what kube-scheduler said of it.
	Since   time.Time
	Message string
}

// Census counts an owner's pods in a member.
func (l *Ledger) Census(cluster string, owner Owner) (c Census) {
	t := l.table(cluster)
	if t == nil {
		return c
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var first *Pod
	for p := range t.podsOf(owner) {
		switch {
		case p.terminating:
		case p.node != "":
			c.Bound++
		case p.stuck != nil:
			c.Unschedulable++
			if first == nil || p.stuck.Since.Time.Before(c.Since) || p.stuck.Since.Time.Equal(c.Since) && p.key.Name < first.key.Name {
				first, c.Since, c.Message = p, p.stuck.Since.Time, p.stuck.Message
			}
		}
	}
	return c
}

// Unseen counts a binding's reserved pods that are not on a node yet.
func (l *Ledger) Unseen(cluster string, key types.NamespacedName) (unseen int32) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	t, parts := l.tables[cluster], l.claims[key].Pods[cluster]
	if t == nil {
		for _, pods := range parts {
			unseen += pods.Count
		}
		return unseen
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle()
	for i := range parts {
		if r := t.claims[partKey(key, i)]; r != nil {
			unseen += max(0, r.want-r.seen)
		}
	}
	return unseen
}
