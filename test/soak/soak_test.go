package main

import (
	"log"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/test/rig"
)

// TestShortSeed has one fault of each kind. It ends with sabotage, which alone must be found.
// Its rest is longer than the time between two probes, so that a write at each would show.
func TestShortSeed(t *testing.T) {
	ctrllog.SetLogger(logr.Discard())
	s := soak{atoll: rig.Atoll(t), seed: 1, faults: 8, rest: 20 * time.Second, sabotage: true, progress: log.New(t.Output(), "", log.Ltime)}
	outcome, err := s.run(t.Context(), t.ArtifactDir())
	t.Log(outcome)
	if err != nil {
		t.Error(err)
	}
	if got, want := broken(outcome.verdict), []rule{shrunkWithoutIntent, deletedWithoutIntent}; !slices.Equal(got, want) {
		t.Errorf("with seed %d the breaches are %v, want only the sabotage: %q", s.seed, outcome.err(), want)
	}
}

func TestEveryKindOfFaultComesEarlyAndTheLeaderIsSparedAtTheEnd(t *testing.T) {
	for seed := range uint64(20) {
		faults, kinds := drawFaults(seed, 90, []string{"a", "b"}), map[faultKind]bool{}
		for _, f := range faults[:8] {
			kinds[f.kind] = true
		}
		if len(kinds) != 8 || slices.ContainsFunc(faults[62:], func(f fault) bool { return f.kind == killedLeader }) {
			t.Errorf("seed %d draws %v", seed, faults)
		}
		if !slices.Equal(faults, drawFaults(seed, 90, []string{"a", "b"})) {
			t.Errorf("seed %d draws other faults the second time", seed)
		}
	}
}
