package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func TestAFleetThatHasNotConvergedIsFound(t *testing.T) {
	web, once := workload{Kind: deployment, Life: "web.1", Replicas: 3}, workload{Kind: job, Life: "once.1"}
	runs := func(replicas, ready int32) sighting {
		return sighting{Life: web.Life, Member: "a", Image: web.image(), Replicas: replicas, Ready: ready}
	}
	ran := sighting{Life: once.Life, Image: once.image(), Ran: true}
	for want, seen := range map[string][]sighting{
		"<nil>":                   {runs(2, 2), runs(1, 1), ran},
		"has 4 replicas":          {runs(3, 3), runs(1, 0), ran},
		"of which 2 are ready":    {runs(3, 2), ran},
		"runs old in b":           {runs(3, 3), {Life: web.Life, Member: "b", Image: "old"}, ran},
		"has not run once: []":    {runs(3, 3)},
		"has not run once: [{":    {runs(3, 3), ran, ran},
		"still has a copy in far": {runs(3, 3), ran, {Life: "web.0", Member: "far"}},
	} {
		copies := map[life][]sighting{}
		for _, s := range seen {
			copies[s.Life] = append(copies[s.Life], s)
		}
		if got := fmt.Sprint(converged([]workload{web, once}, copies)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyLeasesAndHeartbeatsAreWrittenAtRest(t *testing.T) {
	write := func(second int64, resource, name string) sandbox.Write {
		return sandbox.Write{Time: time.Unix(second, 0), Resource: resource, Subresource: "status", Name: name}
	}
	beat := func(second int64, name string) sandbox.Write { return write(second, "clusterregistrations", name) }
	for name, c := range map[string]struct {
		writes []sandbox.Write
		want   int
	}{
		"rest":           {[]sandbox.Write{write(1, "deployments", "web"), beat(2, "a"), beat(3, "b"), beat(17, "a"), write(18, "leases", "atoll")}, 0},
		"a late write":   {[]sandbox.Write{beat(2, "a"), write(9, "resourcebindings", "web"), write(1, "deployments", "web")}, 1},
		"a status flaps": {[]sandbox.Write{write(1, "deployments", "web"), beat(2, "a"), beat(4, "a")}, 2},
	} {
		if got := latest(c.writes); got != c.writes[c.want] {
			t.Errorf("%s: got %+v, want %+v", name, got, c.writes[c.want])
		}
	}
}

func TestALeakIsFound(t *testing.T) {
	first := footprint{goroutines: 400, heapMiB: 20}
	for last, want := range map[footprint]bool{{410, 22}: true, {450, 20}: false, {400, 28}: false} {
		if last.within(first) != want {
			t.Errorf("%s after %s: within is not %t", last, first, want)
		}
	}
}
