package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

const (
	chartPath = "charts/atoll"
	generated = "# Code generated from the Helm chart by `make generate`. DO NOT EDIT.\n"
)

// helm runs the pinned Helm, so that what it writes does not depend on the machine.
func (s source) helm(ctx context.Context, args ...string) ([]byte, error) {
	program, err := programs.EnsureHelm(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{fmt.Sprint("SOURCE_DATE_EPOCH=", max(s.time.Unix(), 0))}
	return s.output(cmd)
}

// packageChart leaves the package in dir too. Its links have become files.
func (s source) packageChart(ctx context.Context, dir string) (file, error) {
	if _, err := s.helm(ctx, "package", chartPath, "--version", s.chartVersion(), "--app-version", s.version, "--destination", dir); err != nil {
		return file{}, err
	}
	name := "atoll-" + s.chartVersion() + ".tgz"
	data, err := os.ReadFile(filepath.Join(dir, name))
	return file{name: name, data: data}, err
}

// manifests renders a chart for kubectl, with its defaults. The ControlPlane has a
// file of its own, since kubectl cannot make an object together with its CRD.
func (s source) manifests(ctx context.Context, chart string) ([]file, error) {
	namespace, err := os.ReadFile(filepath.Join(s.root, "deploy", "namespace.yaml"))
	if err != nil {
		return nil, err
	}
	var files []file
	for _, manifest := range []struct {
		name   string
		prefix []byte
		flags  []string
	}{
		{"manager", namespace, nil},
		{"operator", namespace, []string{"--set", "operator.enabled=true,controlPlane.create=false", "--include-crds"}},
		{"controlplane", nil, []string{"--set", "operator.enabled=true", "--show-only", "templates/controlplane.yaml"}},
	} {
		objects, err := s.helm(ctx, append([]string{"template", "atoll", chart, "--namespace", "atoll-system", "--no-hooks"}, manifest.flags...)...)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: "manifests/" + manifest.name + ".yaml", data: slices.Concat([]byte(generated), manifest.prefix, objects)})
	}
	return files, nil
}

func writeManifests(ctx context.Context, root string) error {
	files, err := source{root: root}.manifests(ctx, chartPath)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(root, "manifests"), 0o755); err != nil {
		return err
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(root, f.name), f.data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
