package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// The first two make a cluster with 16 CPUs that has no room for 12.
	nodes   = "sn,cpu_milli,memory_mib,gpu\na,8000,64,0\nb,8000,64,0\nc,12000,64,0\nd,1000,64,0\n"
	heading = "name,cpu_milli,memory_mib,num_gpu\n"
)

func trace(t *testing.T, pods string) string {
	dir := t.TempDir()
	for name, text := range map[string]string{nodeFile: nodes, podFile: pods} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnlyTotalsPlaceWhatFitsNoNode(t *testing.T) {
	var out strings.Builder
	if err := run(&out, trace(t, heading+"p,12000,1,0\nq,12000,1,0\n"), 2); err != nil {
		t.Fatal(err)
	}
	report := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"Spread Atoll, node by node 1 0 (0.0%) 1 0", "Spread cluster totals 2 2 (100.0%) 0 0"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, &out)
		}
	}
}

func TestABadTraceIsNamed(t *testing.T) {
	for pods, want := range map[string]string{
		heading:                  "has no rows",
		"name,cpu_milli\np,1\n":  "has no column memory_mib",
		heading + "p,1,-1,0\n":   `line 2: memory_mib is "-1"`,
		heading + "p,1\n":        "wrong number of fields",
		heading + "p,1000,1,0\n": "4 nodes cannot be split into 10 clusters",
	} {
		if err := run(io.Discard, trace(t, pods), 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
