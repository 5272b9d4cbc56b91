package programs

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Prometheus is the file name of a program that a sandbox runs only when asked to.
const Prometheus = "prometheus"

var (
	//go:embed pins/prometheus/go.mod.txt
	prometheusGoMod string
	//go:embed pins/prometheus/go.sum.txt
	prometheusGoSum string
)

// LocatePrometheus returns the absolute path of Prometheus: in dir if it is given, else in
// the folder that EnvDir names, else in a folder of its own in the user's cache, where it
// is first built if it is not there. Progress may be nil.
func LocatePrometheus(ctx context.Context, dir string, progress io.Writer) (string, error) {
	s := suite{
		title: "Prometheus", disk: "2 GiB",
		programs: []program{{Prometheus, "github.com/prometheus/prometheus/cmd/prometheus", 280 * time.Second}},
		files:    []moduleFile{{"go.mod", prometheusGoMod}, {"go.sum", prometheusGoSum}},
		// The clients of the clouds would take longer to build than all the rest.
		flags: []string{"-tags=remove_all_sd"},
	}
	if dir = cmp.Or(dir, os.Getenv(EnvDir)); dir == "" {
		return s.ensureOne(ctx, progress)
	}
	if len(missing(dir, s.programs)) > 0 {
		return "", fmt.Errorf("sandbox program missing or not executable in %s: %s", dir, Prometheus)
	}
	return filepath.Abs(filepath.Join(dir, Prometheus))
}
