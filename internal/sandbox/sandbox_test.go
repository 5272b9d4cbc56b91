package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

func touch(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, nil, 0o600))
}

func TestDefaultMembers(t *testing.T) {
	members := DefaultMembers(MaxMembers)
	must(t, Options{Dir: "d", Members: members}.validate())
	for i, want := range map[int]string{
		0: "region-a us-west", 1: "region-b us-east", 2: "region-c eu-central",
		25: "region-z us-east", 26: "region-aa eu-central", 52: "region-ba ap-south",
	} {
		if got := members[i].Name + " " + members[i].Region; got != want {
			t.Errorf("member %d is %s, want %s", i, got, want)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	dir := t.TempDir()
	for want, opts := range map[string]Options{
		"needs a folder":        {},
		"at most 100 members":   {Dir: dir, Members: DefaultMembers(MaxMembers + 1)},
		`member name "../x"`:    {Dir: dir, Members: []Member{{Name: "../x"}}},
		`"hub" is taken`:        {Dir: dir, Members: []Member{{Name: Hub}}},
		`"a" is taken`:          {Dir: dir, Members: []Member{{Name: "a"}, {Name: "a"}}},
		`"prometheus" is taken`: {Dir: dir, Prometheus: true, Members: []Member{{Name: Prometheus}}},
		"for Prometheus to":     {Dir: dir, Prometheus: true, Bare: true},
		"cannot have -1 nodes":  {Dir: dir, Members: []Member{{Name: "a", Nodes: -1}}},
		"the manager's program": {Dir: dir, Atoll: filepath.Join(dir, "absent")},
	} {
		_, err := Up(t.Context(), opts)
		wantError(t, err, want)
	}
	if _, err := Open(dir); !errors.Is(err, ErrNoSandbox) {
		t.Errorf("Open gave %v, want ErrNoSandbox", err)
	}
}

func TestARecordFromBeforePrometheusOpens(t *testing.T) {
	f := folder(t.TempDir())
	touch(t, f.state(recordName))
	must(t, os.WriteFile(f.state(recordName), []byte(`{"id":"a","members":[{"name":"prometheus"}],"ports":{"hub":20000,"prometheus":20010}}`), 0o600))
	s, err := Open(string(f))
	must(t, err)
	parts, err := s.Status()
	must(t, err)
	if s.PrometheusURL() != "" || len(parts) != 2 || parts[1].URL != "https://127.0.0.1:20012" {
		t.Errorf("got Prometheus at %q, and the parts %+v", s.PrometheusURL(), parts)
	}
}

func TestUsersFilesAreNeverReplaced(t *testing.T) {
	for _, name := range []string{"hub.kubeconfig", "bin/kubectl", "state/notes.txt"} {
		dir := t.TempDir()
		touch(t, filepath.Join(dir, name))
		_, err := Up(t.Context(), Options{Dir: dir})
		wantError(t, err, "is not a sandbox's")
		if !exists(filepath.Join(dir, name)) {
			t.Errorf("%s was deleted", name)
		}
	}
}

func TestClaimClearsOnlyTheSandboxsFiles(t *testing.T) {
	f := folder(t.TempDir())
	for _, name := range []string{"prod.kubeconfig", "bin/helm", "state/" + lockName, "state/old/etcd.log"} {
		touch(t, f.path(name))
	}
	must(t, os.Symlink("prod.kubeconfig", f.path("current.kubeconfig")))
	must(t, f.link(link{"old.kubeconfig", "old/old.kubeconfig"}))
	must(t, f.link(link{"bin/kubectl", "hub/kubectl"}))

	unlock, err := f.claim(t.Context(), nil)
	must(t, err)
	must(t, unlock())
	want := []string{"bin", "current.kubeconfig", "prod.kubeconfig", "state", "bin/helm", "state/" + lockName}
	if diff := cmp.Diff(want, append(f.glob("*"), f.glob("*/*")...)); diff != "" {
		t.Error(diff)
	}
}

func TestReservedPortsAreNotGivenTwice(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	// Without the locks, 150 draws from 1,000 blocks would all but surely repeat one.
	taken := map[portBlock]bool{}
	for range 150 {
		block, reservation, err := reservePorts(t.Context())
		must(t, err)
		t.Cleanup(func() { must(t, reservation.Close()) })
		if taken[block] {
			t.Fatalf("block %d was given twice", block)
		}
		taken[block] = true
	}
}

func TestParseWrites(t *testing.T) {
	const log = `{"verb":"patch","requestURI":"/x?dryRun=All","requestReceivedTimestamp":"2026-01-02T03:04:05.000000Z",` +
		`"objectRef":{"resource":"pods","subresource":"status","namespace":"shop","name":"web"},"responseStatus":{"code":409}}` + "\n" +
		`{"verb":"delete","requestURI":"/x","requestObject":{"dryRun":["All"]}}` + "\n" +
		`{"verb":"delete","requestURI":"/x","requestObject":{}}` + "\n" +
		`{"verb":"crea`
	got, err := parseWrites([]byte(log))
	must(t, err)
	want := []Write{
		{
			Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Verb: "patch",
			Resource: "pods", Subresource: "status", Namespace: "shop", Name: "web", Code: 409, DryRun: true,
		},
		{Verb: "delete", DryRun: true},
		{Verb: "delete"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	_, err = parseWrites([]byte(log + "\n"))
	wantError(t, err, "line 4 of the audit log")
}
