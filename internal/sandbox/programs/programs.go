// Package programs supplies the Kubernetes programs that a sandbox runs.
//
// They are built from pinned Go modules, so that Go is all a machine needs. The
// pins are a module of their own, because k8s.io/kubernetes cannot be imported
// without a replace directive for each of its staging modules.
package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The file names of the programs.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Kubectl           = "kubectl"
	Kwok              = "kwok"
	MetricsServer     = "metrics-server"
)

// EnvDir is the environment variable that names a folder of ready-made programs.
const EnvDir = "ATOLL_SANDBOX_PROGRAMS"

type program struct {
	name string
	pkg  string
	// cost is the processor time of a cold build, once the programs listed
	// earlier have compiled the packages that they share with this one.
	cost time.Duration
}

func catalog() []program {
	return []program{
		{Etcd, "go.etcd.io/etcd/server/v3", 90 * time.Second},
		{APIServer, "k8s.io/kubernetes/cmd/kube-apiserver", 470 * time.Second},
		{ControllerManager, "k8s.io/kubernetes/cmd/kube-controller-manager", 180 * time.Second},
		{Scheduler, "k8s.io/kubernetes/cmd/kube-scheduler", 25 * time.Second},
		{Kubectl, "k8s.io/kubernetes/cmd/kubectl", 50 * time.Second},
		{Kwok, "sigs.k8s.io/kwok/cmd/kwok", 25 * time.Second},
		{MetricsServer, "./metrics-server", 25 * time.Second},
	}
}

// Locate returns the absolute path of a folder that holds every program: dir if
// it is given, else the folder that EnvDir names, else the one that Ensure fills.
func Locate(ctx context.Context, dir string, progress io.Writer) (string, error) {
	if dir == "" {
		dir = os.Getenv(EnvDir)
	}
	if dir == "" {
		return Ensure(ctx, progress)
	}
	if err := Check(dir); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// Check returns an error that names the programs that dir lacks, if it lacks any.
func Check(dir string) error {
	if _, err := os.ReadDir(dir); err != nil {
		return fmt.Errorf("read the folder of sandbox programs: %w", err)
	}
	var names []string
	for _, p := range missing(dir, catalog()) {
		names = append(names, p.name)
	}
	if len(names) > 0 {
		return fmt.Errorf("sandbox programs missing or not executable in %s: %s", dir, strings.Join(names, ", "))
	}
	return nil
}

func missing(dir string, programs []program) []program {
	var absent []program
	for _, p := range programs {
		info, err := os.Stat(filepath.Join(dir, p.name))
		if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			absent = append(absent, p)
		}
	}
	return absent
}
