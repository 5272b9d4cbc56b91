package capacity

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// preempt makes room for web among the pods of some apps. It returns those that must go, and the seats.
func (m member) preempt(wanted Pods, owners ...Owner) (gone []string, seats []v1alpha1.Seat) {
	survey := m.ledger.Survey("m", keyOf("web"), deployment("web"), []Pods{wanted}, nil, time.Time{})
	site := placement.Site{Cluster: "m", PodsPerReplica: 1, Fit: survey.Fit}
	for _, owner := range owners {
		occupants := survey.Occupants(keyOf(owner.Name), owner)
		for _, o := range occupants {
			victim := &placement.Victim{Replicas: 1}
			survey.Enlist(victim, o)
			site.Victims = append(site.Victims, victim)
		}
	}
	found, ok := placement.Preempt([]placement.Site{site}, int64(wanted.Count), func(fits placement.Shares) (placement.Shares, bool) {
		return fits, fits["m"] == wanted.Count
	})
	if !ok {
		return nil, nil
	}
	for _, victim := range found.Victims["m"] {
		gone = append(gone, survey.Behind(victim)[0].Pod.Name)
	}
	slices.Sort(gone)
	return gone, survey.Seats("m", []Pods{wanted}, found.Victims["m"])
}

func TestVictimsFreeWhatIsLacking(t *testing.T) {
	abroad := func(pod *corev1.Pod) *corev1.Pod {
		pod.Namespace = "bank"
		return pod
	}
	const large = "containers: [{resources: {requests: {cpu: 3}}}]"
	for name, e := range map[string]struct {
		pods   []*corev1.Pod
		quota  string
		wanted Pods
		gone   []string
	}{
		"a host port": {
			pods:   []*corev1.Pod{podLike("db", 0, "a"), podLike("db", 1, "a", listening("hostPort: 80"))},
			wanted: Pods{needs(listening("hostPort: 80")), 2}, gone: []string{"db-1"},
		},
		"a node for anti-affinity": {
			pods:   []*corev1.Pod{podLike("db", 0, "b"), podLike("db", 1, "a", large)},
			wanted: Pods{needs(antiAffinity(host)), 2}, gone: []string{"db-1"},
		},
		"the zone that holds back a spread": {
			pods:   []*corev1.Pod{podLike("db", 0, "b"), podLike("db", 1, "a", large)},
			wanted: Pods{needs(spread(byZone)), 3}, gone: []string{"db-1"},
		},
		"quota, from two nodes": {
			pods:  []*corev1.Pod{abroad(podLike("vault", 0, "b")), podLike("db", 0, "a"), podLike("db", 1, "b")},
			quota: "hard: {cpu: 3}", wanted: Pods{needs(large), 1}, gone: []string{"db-0", "db-1"},
		},
		"quota on one node and room on another": {
			pods:  []*corev1.Pod{abroad(podLike("vault", 0, "a", large)), podLike("db", 0, "b")},
			quota: "hard: {pods: 1}", wanted: Pods{needs("nodeSelector: {zone: x}"), 1}, gone: []string{"db-0", "vault-0"},
		},
		"nobody, if quota would still lack": {
			pods:  []*corev1.Pod{podLike("db", 0, "a")},
			quota: "hard: {cpu: 2}", wanted: Pods{needs(large), 1},
		},
	} {
		m := newMember(nodeIn("x", "a", 3), nodeIn("w", "b", 9))
		for _, pod := range e.pods {
			m.SetPod(TrimPod(pod))
		}
		m.Quotas.Set(quotaOf(e.quota))
		before := m.roomFor("web", e.wanted.Shape).Fits
		gone, seats := m.preempt(e.wanted, Owner{"Deployment", "bank", "vault"}, deployment("db"))
		if !slices.Equal(gone, e.gone) || len(seats) == 0 != (len(gone) == 0) {
			t.Errorf("%s: %v go, for the seats %v; want %v", name, gone, seats, e.gone)
		}
		if after := m.roomFor("web", e.wanted.Shape).Fits; after != before {
			t.Errorf("%s: asking changed the room from %d to %d", name, before, after)
		}
	}
}

func TestAFreedPortIsHeld(t *testing.T) {
	m, shape, victim := newMember(nodeIn("", "a", 9)), needs(listening("hostPort: 80")), TrimPod(podLike("db", 0, "a", listening("hostPort: 80")))
	m.SetPod(victim)
	_, seats := m.preempt(Pods{shape, 1}, deployment("db"))
	m.ledger.Set(keyOf("web"), Claim{Owner: deployment("web"), Seats: map[string][]v1alpha1.Seat{"m": seats}})
	m.wantRoom(t, "while the victim runs", "web", shape, 0, port80)
	m.RemovePod(victim)
	m.wantRoom(t, "for another", "cache", shape, 0, port80)
	m.wantRoom(t, "for the preemptor", "web", shape, 1, port80)
	m.ledger.Set(keyOf("web"), Claim{})
	m.wantRoom(t, "once it is released", "cache", shape, 1, port80)
}
