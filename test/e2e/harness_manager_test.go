package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

// manager is `atoll manager`, run as the ServiceAccount that deploy/ makes for it.
type manager struct {
	process.Process
	lifeline process.Lifeline
	// kubeconfig is the path of its credentials for the hub.
	kubeconfig string
	endpoints
}

// endpoints are the addresses on which a manager listens.
type endpoints struct{ metrics, health, api string }

func newManager(ctx context.Context, dir string) (*manager, error) {
	m := &manager{
		Process:    process.Process(filepath.Join(dir, "atoll")),
		lifeline:   process.Lifeline(filepath.Join(dir, "owner.fifo")),
		kubeconfig: filepath.Join(dir, "kubeconfig"),
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: "atoll-manager"}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}}
	if err := fleet.clients[hub].SubResource("token").Create(ctx, account, request); err != nil {
		return nil, err
	}
	config, err := clientcmd.LoadFromFile(fleet.Kubeconfig(hub))
	if err != nil {
		return nil, err
	}
	*userOf(config) = clientcmdapi.AuthInfo{Token: request.Status.Token}
	return m, clientcmd.WriteToFile(*config, m.kubeconfig)
}

func userOf(config *clientcmdapi.Config) *clientcmdapi.AuthInfo {
	return config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo]
}

func clusterOf(config *clientcmdapi.Config) *clientcmdapi.Cluster {
	return config.Clusters[config.Contexts[config.CurrentContext].Cluster]
}

func freeEndpoints(ctx context.Context) (e endpoints, err error) {
	for _, address := range []*string{&e.metrics, &e.health, &e.api} {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return e, err
		}
		defer func() { _ = listener.Close() }()
		*address = listener.Addr().String()
	}
	return e, nil
}

func (e endpoints) args(kubeconfig string) []string {
	return []string{
		"manager", "--kubeconfig", kubeconfig, "--allow-exec-plugin", fleet.plugin,
		"--metrics-bind-address", e.metrics, "--health-probe-bind-address", e.health, "--api-bind-address", e.api,
	}
}

// metric returns the value of one series, which is written with its labels.
func (e endpoints) metric(ctx context.Context, series string) (value float64, err error) {
	text, err := fetch(ctx, "http://"+e.metrics+"/metrics")
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(text) {
		if number, found := strings.CutPrefix(line, series+" "); found {
			_, err := fmt.Sscan(number, &value)
			return value, err
		}
	}
	return 0, fmt.Errorf("there is no series %s", series)
}

// leads returns nil once the manager holds the lease and has caught up with the hub.
func (e endpoints) leads(ctx context.Context) error {
	if _, err := e.metric(ctx, "atoll_scheduler_waiting_bindings"); err != nil {
		return err
	}
	_, err := fetch(ctx, "http://"+e.health+"/readyz")
	return err
}

func fetch(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, expect(response.StatusCode == http.StatusOK, "%s: %s", url, response.Status))
}

// start runs the manager, unless it runs, and waits until it leads.
func (m *manager) start(ctx context.Context, kubeconfig string) (err error) {
	if !m.Running() {
		if m.endpoints, err = freeEndpoints(ctx); err != nil {
			return err
		}
		command := process.Command{Path: fleet.binary, Args: m.args(kubeconfig), Dir: filepath.Dir(m.kubeconfig), Env: os.Environ(), Lifeline: m.lifeline}
		if err := m.Start(command); err != nil {
			return err
		}
	}
	return poll(func() error { return m.leads(ctx) })
}

// stop shuts the manager down in good order, so that the next need not wait for its lease.
func (m *manager) stop() error {
	pid, err := m.PID()
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return err
	}
	return poll(func() error { return expect(!m.Running(), "the manager still runs after SIGTERM") })
}

// log returns the lines that the manager has logged, over all of its runs.
func (m *manager) log() []string {
	text, err := os.ReadFile(m.LogFile())
	if err != nil {
		return []string{err.Error()}
	}
	return slices.Collect(strings.Lines(string(text)))
}
