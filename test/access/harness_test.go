package access_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/atoll-fleet/atoll/test/rig"
)

// patience bounds every wait. It is generous, since no test asserts a speed.
const patience = 3 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(250*time.Millisecond, patience, check))
}

// A user is someone's kubeconfig, and the environment of their commands.
type user struct {
	kubeconfig string
	env        []string
	stdin      string
}

// admin reaches a cluster directly.
func admin(cluster string) user { return user{kubeconfig: fleet.Kubeconfig(cluster)} }

// in returns the user with the kubeconfig that atoll prints for a member.
func (u user) in(t *testing.T, member string) user {
	t.Helper()
	path := filepath.Join(t.TempDir(), member)
	must(t, os.WriteFile(path, []byte(u.atoll(t, "kubeconfig "+member+" -n shop").expect(0).stdout), 0o600))
	return user{kubeconfig: path}
}

func (u user) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{"HOME=" + fleet.Dir(), "KUBECONFIG=" + u.kubeconfig}, u.env...)
	cmd.Stdin = strings.NewReader(u.stdin)
	return cmd
}

// atoll and kubectl split a line at its spaces, and take the further arguments whole.
func (u user) atoll(t *testing.T, line string, args ...string) result {
	t.Helper()
	return u.start(t, fleet.atoll, line, args...).wait()
}

func (u user) kubectl(t *testing.T, line string, args ...string) result {
	t.Helper()
	return u.start(t, fleet.Kubectl(), line, args...).wait()
}

// create runs `kubectl create`, and deletes what it made when the test ends.
func (u user) create(t *testing.T, line string) {
	t.Helper()
	u.stdin = u.kubectl(t, "create -o yaml "+line).expect(0).stdout
	t.Cleanup(func() { u.kubectl(t, "delete --ignore-not-found --wait=false -f -").expect(0) })
}

// request sends one request to a path of the user's server, and returns the status and the body.
func (u user) request(t *testing.T, method, path string, header http.Header) (int, string) {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", u.kubeconfig)
	must(t, err)
	return send(t, config, method, path, header, u.stdin)
}

func send(t *testing.T, config *rest.Config, method, path string, header http.Header, body string) (int, string) {
	t.Helper()
	rig.TrackSource(t)
	client, err := rest.HTTPClientFor(config)
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), method, config.Host+path, strings.NewReader(body))
	must(t, err)
	if header != nil {
		request.Header = header
	}
	response, err := client.Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(answer)
}

// awaitStatus waits until a GET has a status, as it will once a change of rights has spread.
func (u user) awaitStatus(t *testing.T, path string, want int) {
	t.Helper()
	eventually(t, func() error {
		if code, body := u.request(t, http.MethodGet, path, nil); code != want {
			return fmt.Errorf("GET %s: got %d, want %d: %s", path, code, want, body)
		}
		return nil
	})
}

// output may be read while a command writes to it.
type output struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data.String()
}

// A job is a command that runs.
type job struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

func (u user) start(t *testing.T, program, line string, args ...string) *job {
	t.Helper()
	rig.TrackSource(t)
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	j := &job{t: t, cmd: u.command(ctx, program, append(strings.Fields(line), args...)...), ended: make(chan struct{})}
	j.cmd.Stdout, j.cmd.Stderr = &j.stdout, &j.stderr
	t.Cleanup(cancel)
	must(t, j.cmd.Start())
	go func() {
		_ = j.cmd.Wait() // The exit code tells.
		close(j.ended)
	}()
	return j
}

func (j *job) soFar() result {
	return result{t: j.t, line: strings.Join(j.cmd.Args, " "), stdout: j.stdout.String(), stderr: j.stderr.String()}
}

func (j *job) wait() result {
	<-j.ended
	r := j.soFar()
	r.code = j.cmd.ProcessState.ExitCode()
	return r
}

func (j *job) interrupt() result {
	j.t.Helper()
	must(j.t, j.cmd.Process.Signal(os.Interrupt))
	return j.wait()
}

// await waits until the output matches, while the command goes on.
func (j *job) await(patterns ...string) {
	j.t.Helper()
	eventually(j.t, func() error {
		select {
		case <-j.ended:
			j.t.Fatalf("it has ended, in the wait for %q: %s", patterns, j.wait())
		default:
		}
		return j.soFar().check(0, patterns...)
	})
}

type result struct {
	t              *testing.T
	line           string
	code           int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("%s exited with %d:\n%s%s", r.line, r.code, r.stdout, r.stderr)
}

// check takes regular expressions, in which ^ and $ are the ends of a line.
func (r result) check(code int, patterns ...string) error {
	if r.code != code {
		return fmt.Errorf("want exit code %d, but %s", code, r)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(r.stdout + r.stderr) {
			return fmt.Errorf("want %q, but %s", pattern, r)
		}
	}
	return nil
}

func (r result) expect(code int, patterns ...string) result {
	r.t.Helper()
	must(r.t, r.check(code, patterns...))
	return r
}

// without fails the test if standard output has the text.
func (r result) without(text string) {
	r.t.Helper()
	if strings.Contains(r.stdout, text) {
		r.t.Errorf("want no %q, but %s", text, r)
	}
}

// webPod returns the name of the shared workload's pod in a member.
func webPod(t *testing.T, member string) string {
	t.Helper()
	return admin(member).kubectl(t, "get pods -n shop -l app=web -o jsonpath={.items[0].metadata.name}").expect(0).stdout
}
