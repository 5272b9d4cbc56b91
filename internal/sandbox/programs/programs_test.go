package programs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

// isolate gives the test an empty cache, and returns the only folder on its PATH.
func isolate(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "PATH"} {
		t.Setenv(name, home)
	}
	return home
}

func TestLocateNamesWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{Etcd, APIServer, ControllerManager, Scheduler, Kubectl} {
		write(t, filepath.Join(dir, name), "", 0o755)
	}
	write(t, filepath.Join(dir, Kwok), "", 0o644)
	t.Setenv(EnvDir, dir)

	_, err := Locate(t.Context(), "", nil)
	wantError(t, err, dir+": kwok, metrics-server")
	_, err = Locate(t.Context(), filepath.Join(dir, "absent"), nil)
	wantError(t, err, "absent: no such file")
}

func TestEnsureAsksForGo(t *testing.T) {
	isolate(t)
	_, err := Ensure(t.Context(), nil)
	wantError(t, err, "needs Go")
}

func TestEnsureResumesAndIgnoresTheUsersSettings(t *testing.T) {
	goTool := filepath.Join(isolate(t), "go")
	t.Setenv("GOFLAGS", "-mod=vendor")
	t.Setenv("GOOS", "plan9")
	t.Setenv("GOWORK", "/elsewhere/go.work")
	// This go is called as: go build -o FILE ...
	const build = `
		[ "$GOFLAGS $GOWORK" = "-mod=readonly off" ] && [ "$GOOS" != plan9 ] && [ -f go.sum ] || exit 2
		/bin/mkdir -p "${3%/*}" && : >"$3" && /bin/chmod +x "$3"
	`
	write(t, goTool, "#!/bin/sh"+build+`case $3 in */kubectl) echo "go: downloading x"; echo "disk full"; exit 1; esac`, 0o755)
	_, err := Ensure(t.Context(), nil)
	wantError(t, err, "build kubectl: exit status 1\ndisk full")

	write(t, goTool, "#!/bin/sh"+build, 0o755)
	var progress strings.Builder
	dir, err := Ensure(t.Context(), &progress)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(progress.String(), "[1/3] kubectl") {
		t.Errorf("the build did not resume at kubectl:\n%s", &progress)
	}
	if err := Check(dir); err != nil {
		t.Error(err)
	}
}

func TestHelmIsBuiltOnceAndAlone(t *testing.T) {
	goTool := filepath.Join(isolate(t), "go")
	write(t, goTool, `#!/bin/sh
		/bin/mkdir -p "${3%/*}" && /bin/cat go.mod >"$3" && /bin/chmod +x "$3"`, 0o755)
	path, err := EnsureHelm(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if module, err := os.ReadFile(path); err != nil || !strings.Contains(string(module), "helm.sh/helm/v4 v4.") {
		t.Errorf("Helm was not built from its own pins: %v", err)
	}
	wantError(t, Check(filepath.Dir(path)), "etcd, kube-apiserver")

	write(t, goTool, "#!/bin/sh\nexit 1", 0o755)
	if again, err := EnsureHelm(t.Context(), nil); err != nil || again != path {
		t.Errorf("a second call gives %q and the error %v, want %q", again, err, path)
	}
}

func TestPrometheusIsBuiltAloneUnlessAFolderIsNamed(t *testing.T) {
	dir := isolate(t)
	t.Setenv(EnvDir, "")
	write(t, filepath.Join(dir, "go"), `#!/bin/sh
		/bin/mkdir -p "${3%/*}" && /bin/cat go.mod >"$3" && echo "$@" >>"$3" && /bin/chmod +x "$3"`, 0o755)
	path, err := LocatePrometheus(t.Context(), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	if built, err := os.ReadFile(path); err != nil || !regexp.MustCompile(`(?s)prometheus/prometheus v0\..*-tags=remove_all_sd`).Match(built) {
		t.Errorf("Prometheus was not built from its own pins and tags: %v", err)
	}

	t.Setenv(EnvDir, dir)
	_, err = LocatePrometheus(t.Context(), "", nil)
	wantError(t, err, dir+": prometheus")
	if given, err := LocatePrometheus(t.Context(), filepath.Dir(path), nil); err != nil || given != path {
		t.Errorf("a folder that has it gives %q and the error %v", given, err)
	}
}

func TestTheVersionStampMatchesThePins(t *testing.T) {
	pin := regexp.MustCompile(`k8s.io/kubernetes (v1\.(\d+)\.\d+)`).FindStringSubmatch(goMod)
	for _, stamp := range []string{"gitVersion=" + pin[1], "gitMinor=" + pin[2]} {
		if !slices.Contains(strings.Fields(linkerFlags), versionPackage+"."+stamp) {
			t.Errorf("the linker flags lack %s", stamp)
		}
	}
}

func TestEstimate(t *testing.T) {
	for cores, want := range map[int]int{1: 15, 2: 8, 6: 3, 64: 3} {
		if got := estimateMinutes(catalog(), cores); got != want {
			t.Errorf("%d cores: got %d min, want %d", cores, got, want)
		}
	}
}
