package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/internal/dashboard/act"
	"github.com/atoll-fleet/atoll/internal/dashboard/view"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// patience bounds every wait. It is generous, since no test asserts a speed.
const patience = 2 * time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, check func() error) {
	t.Helper()
	must(t, rig.Await(200*time.Millisecond, patience, check))
}

func runKubectl(ctx context.Context, cluster string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, fleet.Kubectl(), args...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + fleet.Dir(), "KUBECONFIG=" + fleet.Kubeconfig(cluster)}, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %q: %w\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// kubectl runs a line, split at its spaces, as the hub's administrator.
func kubectl(t testing.TB, line string) string {
	t.Helper()
	out, err := runKubectl(t.Context(), sandbox.Hub, strings.Fields(line)...)
	must(t, err)
	return out
}

// A site is a running dashboard.
type site struct{ origin, token string }

func siteAt(address string) site {
	origin, token, _ := strings.Cut(address, "/#token=")
	return site{origin, token}
}

// admin is the sandbox's own.
func admin() site { return siteAt(fleet.DashboardURL()) }

// serve runs `atoll dashboard` until the test ends, or stop is called.
func serve(t testing.TB, kubeconfig string, args ...string) (_ site, stop func()) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), atoll, append([]string{"dashboard", "--kubeconfig", kubeconfig}, args...)...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt) // It fails only if the process has ended.
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		stop()
		t.Fatalf("the dashboard printed no address: %s", &stderr)
	}
	return siteAt(strings.TrimSpace(address)), stop
}

// kubeconfigOf returns that of a ServiceAccount. It names no namespace.
func kubeconfigOf(t *testing.T, namespace, name string) string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(fleet.Kubeconfig(sandbox.Hub))
	must(t, err)
	config.AuthInfos[sandbox.Hub] = &clientcmdapi.AuthInfo{Token: kubectl(t, "create token -n "+namespace+" "+name)}
	path := filepath.Join(t.TempDir(), name)
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

func (s site) request(t *testing.T, method, path string, body io.Reader) *http.Request {
	t.Helper()
	rig.TrackSource(t)
	request, err := http.NewRequestWithContext(t.Context(), method, s.origin+path, body)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Origin", s.origin)
	return request
}

// await follows a page until it is as wanted.
func (s site) await(t *testing.T, page string, wanted func(view.Frame) bool) view.Frame {
	t.Helper()
	response, err := (&http.Client{Timeout: patience}).Do(s.request(t, http.MethodGet, "/api/pages"+page, nil))
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	var line json.RawMessage
	for lines := json.NewDecoder(response.Body); ; {
		if err := lines.Decode(&line); err != nil {
			t.Fatalf("%s: %v. It last had %s", page, err, line)
		}
		var frame view.Frame
		if must(t, json.Unmarshal(line, &frame)); wanted(frame) {
			return frame
		}
	}
}

// post sends an action to "preview" or "apply".
func (s site) post(t *testing.T, step string, action act.Action) (status int, answer string) {
	t.Helper()
	body, err := json.Marshal(action)
	must(t, err)
	response, err := http.DefaultClient.Do(s.request(t, http.MethodPost, "/api/"+step, bytes.NewReader(body)))
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(data)
}
