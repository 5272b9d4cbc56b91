package cli

import (
	"os/exec"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func TestSandboxRefusesBadInput(t *testing.T) {
	empty := t.TempDir()
	for want, args := range map[string][]string{
		`unknown command "halt"`:       {"halt"},
		"--members must be from 0 to":  {"up", "--members=-1"},
		"missing or not executable":    {"up", "--programs", empty},
		"there is no sandbox in":       {"stop", "region-a"},
		"accepts 1 arg(s), received 0": {"freeze"},
	} {
		streams, _, _, errOut := genericiooptions.NewTestIOStreams()
		cmd := newSandboxCommand(streams)
		cmd.SetOut(errOut)
		cmd.SetErr(errOut)
		cmd.SetArgs(append(args, "--dir", empty))
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got error %v, want one that says %q", args, err, want)
		}
	}
}

func TestSandboxStatusTable(t *testing.T) {
	var out strings.Builder
	err := printSandboxStatus(&out, []sandbox.Status{
		{Name: "hub", State: sandbox.Stopped, URL: "https://127.0.0.1:20002"},
		{Name: "a", Region: "us-west", State: sandbox.Running, PID: 42, URL: "https://127.0.0.1:20012", Missing: []string{"kwok"}},
	})
	const want = `NAME   STATE                  REGION    PID   URL
hub    stopped                -         -     https://127.0.0.1:20002
a      running without kwok   us-west   42    https://127.0.0.1:20012
`
	if err != nil || out.String() != want {
		t.Errorf("got error %v and:\n%s\nwant:\n%s", err, &out, want)
	}
}

func TestShellQuoteSurvivesAShell(t *testing.T) {
	for _, word := range []string{"/plain/path", "/it's a $HOME/*", "~", ""} {
		got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+shellQuote(word)).Output()
		if err != nil || string(got) != word {
			t.Errorf("%q came back as %q, %v", word, got, err)
		}
	}
}
