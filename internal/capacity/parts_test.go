package capacity

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func part(count int32, requests string) Pods { return Pods{shapeOf(requests), count} }

func (m member) claimAll(app string, parts ...Pods) {
	m.ledger.Set(keyOf(app), Claim{Owner: deployment(app), Pods: map[string][]Pods{"m": parts}})
}

func (m member) fitsAll(app string, parts ...Pods) bool {
	room, _ := m.ledger.RoomForAll("m", keyOf(app), deployment(app), parts)
	return room.Fits == 1
}

func twoNodes() member { return newMember(readyNode("a", "cpu=4"), readyNode("b", "cpu=4")) }

func TestRoomForAll(t *testing.T) {
	for name, e := range map[string]struct {
		parts             []Pods
		fits, comfortable int32
		short             string
	}{
		"no pods":                    {nil, 1, 1, ""},
		"a part without pods":        {[]Pods{part(0, "cpu=9"), part(1, "cpu=1")}, 1, 1, ""},
		"with headroom":              {[]Pods{part(1, "cpu=2"), part(4, "cpu=1")}, 1, 1, ""},
		"without":                    {[]Pods{part(1, "cpu=2"), part(5, "cpu=1")}, 1, 0, ""},
		"each alone, not together":   {[]Pods{part(2, "cpu=2"), part(5, "cpu=1")}, 0, 0, "cpu"},
		"in total, not on the nodes": {[]Pods{part(2, "cpu=3"), part(1, "cpu=2")}, 0, 0, "cpu"},
		"the large part named last":  {[]Pods{part(2, "cpu=1"), part(1, "cpu=4")}, 1, 1, ""},
		"a resource that none has":   {[]Pods{part(1, "cpu=1"), part(1, "example.com/fpga=1")}, 0, 0, "example.com/fpga"},
	} {
		m := twoNodes()
		// Its own claim is room for it, so the answer is the same once it has been placed.
		for _, state := range []string{"new", "placed"} {
			room, known := m.ledger.RoomForAll("m", keyOf("ray"), deployment("ray"), e.parts)
			if !known || room.Fits != e.fits || room.Comfortable != e.comfortable || string(room.Shortfall.Resource) != e.short {
				t.Errorf("%s, %s: got %+v", name, state, room)
			}
			m.claimAll("ray", e.parts...)
		}
	}
}

func TestAPodFulfilsOnePart(t *testing.T) {
	m, unit := newMember(readyNode("a", "cpu=10")), shapeOf("cpu=1")
	head, worker := replica("ray", 0, "a", "cpu=1"), replica("ray", 1, "a", "cpu=3")
	for _, step := range []struct {
		name string
		do   func()
		left int32
	}{
		{"decided", func() { m.claimAll("ray", part(1, "cpu=1"), part(2, "cpu=3")) }, 3},
		{"a worker shows, which is no head", func() { m.SetPod(worker) }, 3},
		{"the head shows", func() { m.SetPod(head) }, 3},
		{"the worker goes", func() { m.RemovePod(worker) }, 3},
		{"the workers are dropped", func() { m.claimAll("ray", part(1, "cpu=1")) }, 9},
		{"a second part of the head's size", func() { m.claimAll("ray", part(1, "cpu=1"), part(1, "cpu=1")) }, 8},
	} {
		step.do()
		if got := m.roomFor("db", unit).Fits; got != step.left {
			t.Fatalf("%s: room for %d, want %d", step.name, got, step.left)
		}
	}
}

func TestPartsLeakNothing(t *testing.T) {
	sizes := rapid.SampledFrom([]string{"cpu=1", "cpu=2", "cpu=3", "cpu=1 example.com/fpga=1"})
	parts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Pods {
		return part(rapid.Int32Range(0, 3).Draw(t, "count"), sizes.Draw(t, "size"))
	}), 0, 3)
	apps := []string{"ray", "spark"}
	rapid.Check(t, func(t *rapid.T) {
		m, app := twoNodes(), rapid.SampledFrom(apps)
		pod := func(t *rapid.T) Pod {
			return replica(app.Draw(t, "app"), rapid.IntRange(0, 2).Draw(t, "ordinal"), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "node"), sizes.Draw(t, "size"))
		}
		t.Repeat(map[string]func(*rapid.T){
			"claim":      func(t *rapid.T) { m.claimAll(app.Draw(t, "app"), parts.Draw(t, "parts")...) },
			"set pod":    func(t *rapid.T) { m.SetPod(pod(t)) },
			"remove pod": func(t *rapid.T) { m.RemovePod(pod(t)) },
			"ask": func(t *rapid.T) {
				before, asked := m.roomFor("db", shapeOf("cpu=1")).Fits, parts.Draw(t, "parts")
				var cpus int64
				for _, p := range asked {
					cpus += int64(p.Count) * p.Shape.requirements.Requests.Cpu().Value()
				}
				if m.fitsAll("db", asked...) && cpus > int64(before) {
					t.Fatalf("%d CPUs fit in %d", cpus, before)
				}
				if after := m.roomFor("db", shapeOf("cpu=1")).Fits; after != before {
					t.Fatalf("asking changed the room from %d to %d", before, after)
				}
			},
		})
		for _, app := range apps {
			m.ledger.Set(keyOf(app), Claim{})
		}
		m.ReplacePods(nil)
		if !m.fitsAll("db", part(2, "cpu=4")) {
			t.Fatal("room has leaked")
		}
		checkEmptied(t, m, apps)
		if slices.ContainsFunc(m.columns, func(c column) bool { return c.uses != 0 }) {
			t.Fatalf("columns are left: %v", m.columns)
		}
	})
}

func TestResourceNamesAreForgotten(t *testing.T) {
	m := twoNodes()
	for i := range 100 {
		requests := fmt.Sprintf("cpu=1 example.com/r%d=1", i)
		m.roomFor("web", shapeOf(requests))
		m.fitsAll("web", part(1, requests))
		m.claim("web", shapeOf(requests), 1)
		m.SetPod(replica("db", 0, "a", requests))
	}
	if len(m.columns) > 4 {
		t.Errorf("%d columns for CPU, pods, the last name and the one before", len(m.columns))
	}
	m.SetNode(readyNode("c", "cpu=4 example.com/r99=3"))
	if got := m.roomFor("cache", shapeOf("example.com/r99=1")).Fits; got != 1 {
		t.Errorf("room for %d beside a pod and a reservation, want 1", got)
	}
}

func TestSeatsAreGivenUpInOneOrder(t *testing.T) {
	for range 20 {
		m := newMember(readyNode("a", "cpu=4"), readyNode("b", "cpu=4"), readyNode("c", "cpu=4"))
		m.claim("web", shapeOf("cpu=1"), 3)
		m.claim("web", shapeOf("cpu=1"), 1)
		if m.nodes["a"].seats != 1 {
			t.Fatal("the seat that is left is not the one that a single replica gets")
		}
	}
}
