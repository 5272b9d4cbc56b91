package capacity

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Whatever has come and gone, a table answers as one that has seen only what is left.
func TestChurnLeavesNoTrace(t *testing.T) {
	specs := [][]string{
		{}, {"containers: [{}]"}, {listening("hostPort: 80")}, {antiAffinity(host)}, {spread(byZone)}, {"tolerations: [{operator: Exists}]"},
		{spread(byZone, "maxSkew: 2, topologyKey: "+host), "containers: [{resources: {limits: {cpu: 2}}}]"},
	}
	var shapes []*Shape
	var pods []Pod
	for _, fields := range specs {
		shapes, pods = append(shapes, needs(fields...)), append(pods, TrimPod(podLike("", 0, "", fields...)))
	}
	ceilings := []*v1alpha1.CapacityCeiling{nil, ceilingOf("{labels: {zone: x}, allocatable: {cpu: 2}, maxNodes: 3}")}
	quotas := [][]Quota{nil, {quotaOf("hard: {pods: 5}")}}
	ranges := [][]LimitRange{nil, {rangeOf("{type: Container, defaultRequest: {cpu: 2}, default: {cpu: 2}}")}}
	apps, names := []string{"web", "db"}, rapid.SampledFrom([]string{"a", "b", "c", ""})

	rapid.Check(t, func(t *rapid.T) {
		m, app, ceiling := newMember(), rapid.SampledFrom(apps), ceilings[0]
		part := rapid.Custom(func(t *rapid.T) Pods {
			return Pods{rapid.SampledFrom(shapes).Draw(t, "shape"), rapid.Int32Range(1, 4).Draw(t, "count")}
		})
		pod := func(t *rapid.T) Pod {
			p := rapid.SampledFrom(pods).Draw(t, "pod")
			p.owner, p.node = deployment(app.Draw(t, "app")), names.Draw(t, "node")
			p.key.Name = p.owner.Name + names.Draw(t, "suffix")
			return p
		}
		node := func(t *rapid.T) Node {
			name, zone := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name"), rapid.SampledFrom([]string{"x", "w"}).Draw(t, "zone")
			return rapid.SampledFrom([]Node{nodeIn(zone, name, 4), nodeIn(zone, name, 2), nodeIn(zone, name, 4, cordon), nodeIn(zone, name, 4, unready)}).Draw(t, "node")
		}
		t.Repeat(map[string]func(*rapid.T){
			"set node":    func(t *rapid.T) { m.SetNode(node(t)) },
			"remove node": func(t *rapid.T) { m.RemoveNode(node(t)) },
			"set pod":     func(t *rapid.T) { m.SetPod(pod(t)) },
			"remove pod":  func(t *rapid.T) { m.RemovePod(pod(t)) },
			"claim":       func(t *rapid.T) { m.claimAll(app.Draw(t, "app"), rapid.SliceOfN(part, 0, 2).Draw(t, "parts")...) },
			"policies": func(t *rapid.T) {
				ceiling = rapid.SampledFrom(ceilings).Draw(t, "ceiling")
				m.SetCeiling(ceiling)
				m.Quotas.Replace(rapid.SampledFrom(quotas).Draw(t, "quotas"))
				m.LimitRanges.Replace(rapid.SampledFrom(ranges).Draw(t, "ranges"))
			},
			"preempt": func(t *rapid.T) {
				_, seats := m.preempt(part.Draw(t, "wanted"), deployment("db"))
				m.ledger.Set(keyOf("web"), Claim{Owner: deployment("web"), Seats: map[string][]v1alpha1.Seat{"m": seats}})
			},
		})

		for _, app := range apps {
			m.ledger.Set(keyOf(app), Claim{})
		}
		table, err := Restore(m.inventory())
		if err != nil {
			t.Fatal(err)
		}
		fresh := member{table, NewLedger()}
		fresh.SetCeiling(ceiling)
		fresh.ledger.Attach("m", table)
		for i, shape := range shapes {
			if got, want := m.roomFor("web", shape), fresh.roomFor("web", shape); got != want {
				t.Fatalf("%v: got %+v, want %+v", specs[i], got, want)
			}
		}
		m.SetCeiling(nil)
		checkEmptied(t, m, apps)
		if slices.ContainsFunc(m.columns, func(c column) bool { return c.uses != 0 }) {
			t.Fatalf("columns are left: %v", m.columns)
		}
	})
}
