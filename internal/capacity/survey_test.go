package capacity

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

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

// The exact search trusts what a survey says that each node lacks.
func TestVictimsAreAsFewAsBruteForceFinds(t *testing.T) {
	shapes := [][]string{{}, {antiAffinity(host)}, {antiAffinity("zone")}, {spread(byZone)}, {antiAffinity(host), spread(byZone)}, {"nodeSelector: {zone: x}"}}
	sized := func(t *rapid.T) string {
		return fmt.Sprintf("containers: [{resources: {requests: {cpu: %d}}, ports: [{hostPort: %d}]}]",
			rapid.IntRange(1, 3).Draw(t, "cpu"), rapid.SampledFrom([]int{0, 0, 0, 80}).Draw(t, "port"))
	}
	rapid.Check(t, func(t *rapid.T) {
		m := newMember(nodeIn("x", "a", 5), nodeIn("x", "b", 4), nodeIn("w", "c", 5))
		for i := range 7 {
			m.SetPod(TrimPod(podLike("db", i, rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "node"), sized(t))))
		}
		m.Quotas.Set(quotaOf(rapid.SampledFrom([]string{"", "", "hard: {cpu: 12}", "hard: {pods: 8}"}).Draw(t, "quota")))
		wanted := Pods{needs(append([]string{sized(t)}, rapid.SampledFrom(shapes).Draw(t, "rules")...)...), rapid.Int32Range(1, 4).Draw(t, "replicas")}

		survey := m.ledger.Survey("m", keyOf("web"), deployment("web"), []Pods{wanted}, nil, time.Time{})
		var all []*placement.Victim
		for _, o := range survey.Occupants(keyOf("db"), deployment("db")) {
			all = append(all, &placement.Victim{})
			survey.Enlist(all[len(all)-1], o)
		}
		fewest := len(all) + 1
		for set := range 1 << len(all) {
			var without []*placement.Victim
			for i, v := range all {
				if set>>i&1 == 1 {
					without = append(without, v)
				}
			}
			if len(without) < fewest && survey.Fit(without).Pods == wanted.Count {
				fewest = len(without)
			}
		}
		if gone, _ := m.preempt(wanted, deployment("db")); len(gone) != fewest%(len(all)+1) {
			t.Fatalf("%v go, and %d would do", gone, fewest)
		}
	})
}
