package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/version"
)

func TestMistakesAreNamedBeforeAnyClusterIsAsked(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", empty)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	const join = "join a --region r --member-context c "
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"stauts", exitUsage, "Did you mean"},
		{"status --wide", exitUsage, "unknown flag"},
		{"status -o xml", exitUsage, "must be text, json or yaml"},
		{"status -n a/b", exitUsage, "not a namespace's name"},
		{"dashboard --address nowhere", exitUsage, "must be HOST:PORT"},
		{"cordon", exitUsage, "one cluster's name"},
		{"drain a --timeout -1s", exitUsage, "cannot be negative"},
		{"rollout undo deploy/web", exitUsage, "unknown command"},
		{"rollout status web", exitUsage, "KIND/NAME or KIND NAME"},
		{"rollout pause deploy/web api", exitUsage, "KIND/NAME or KIND NAME"},
		{"rollout status deploy/web --timeout -1s", exitUsage, "cannot be negative"},
		{"suspend web", exitUsage, "KIND/NAME or KIND NAME"},
		{"suspend deploy/web --cluster=", exitUsage, "needs a member's name"},
		{"suspend deploy/web --delivery=false", exitUsage, "cannot be false"},
		{"resume deploy/web --cluster a,B", exitUsage, `"B" is not a member's name`},
		{"adopt deploy/web", exitUsage, `"cluster" not set`},
		{"adopt deploy/web --cluster=", exitUsage, "needs a member's name"},
		{"adopt deploy/web --cluster a --cluster a", exitUsage, "names a twice"},
		{"adopt deploy/web --cluster a --from-hub --from-member", exitUsage, "none of the others"},
		{"join a --member-context c", exitUsage, `"region" not set`},
		{"join a --region r", exitUsage, "--member-context or --member-kubeconfig"},
		{"join A.b --region r --member-context c", exitUsage, "must be a DNS label"},
		{join + "--label env", exitUsage, "key=value"},
		{join + "--label a=b/c", exitUsage, `label value "b/c"`},
		{join + "--server localhost:6443", exitUsage, "https://HOST"},
		{join + "--tunnel", exitUsage, "needs --agent-image"},
		{join + "--tunnel --agent-image a::b", exitUsage, `agent image "a::b"`},
		{join + "--tunnel --agent-image a --hub-server http://localhost", exitUsage, "https://HOST"},
		{join + "--tunnel --agent-image a --server https://localhost", exitUsage, "in place of --server"},
		{join + "--agent-image a", exitUsage, "need --tunnel"},
		{"agent a", exitUsage, `"hub-secret" not set`},
		{"agent a --hub-secret=", exitUsage, "needs a Secret's name"},
		{"agent ../a --hub-secret s", exitUsage, "must be a DNS label"},
		{"agent a --hub-secret s", exitFailed, "outside a pod"},
		{"operator", exitUsage, `"manager-image" not set`},
		{"operator --manager-image a::b", exitUsage, `--manager-image "a::b"`},
		{"operator --manager-image a -n a/b", exitUsage, `--namespace "a/b"`},
		{"operator --manager-image a", exitFailed, "no host is chosen"},
		{"sandbox up --members=-1", exitUsage, "--members must be from 0 to"},
		{"sandbox up --members 1 --tunnel region-b", exitUsage, "names none of the 1 members"},
		{"kubeconfig ../a", exitUsage, "not a member's name"},
		{"get", exitUsage, "expected a kind"},
		{"get pods -o xml", exitUsage, "one of text, wide"},
		{"get pods -l a=b=c", exitUsage, "--selector"},
		{"get pods web -l a=b", exitUsage, "either names or selectors"},
		{"get pods --cluster=", exitUsage, "needs a member's name"},
		{"get pods --cluster a,b/c", exitUsage, `"b/c" is not a member's name`},
		{"logs web", exitUsage, "KIND/NAME or KIND NAME"},
		{"logs deploy/web --tail -2", exitUsage, "count of lines"},
		{"logs deploy/web --since -1s", exitUsage, "cannot be negative"},
		{"top deploy/web --timeout -1s", exitUsage, "cannot be negative"},
		{"status", exitFailed, "no hub is chosen"},
		{"status --context absent", exitFailed, "absent"},
		{"install --kubeconfig absent\x1b[2J", exitFailed, `absent\x1b[2J`},
	} {
		t.Run(c.line, func(t *testing.T) {
			streams, _, stdout, stderr := genericiooptions.NewTestIOStreams()
			code := Run(t.Context(), strings.Fields(c.line), streams)
			if code != c.code || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.want) || strings.Contains(stderr.String(), "Flags:") {
				t.Errorf("got code %d, output %q and errors %q; want %d and %q", code, stdout, stderr, c.code, c.want)
			}
		})
	}
}

func TestVersionAsJSON(t *testing.T) {
	streams, _, stdout, _ := genericiooptions.NewTestIOStreams()
	code := Run(t.Context(), []string{"version", "-o", "json"}, streams)
	var got version.Info
	if err := json.Unmarshal(stdout.Bytes(), &got); code != exitOK || err != nil || got != version.Get() || got.Version == "" {
		t.Errorf("got code %d and %q: %v", code, stdout, err)
	}
}
