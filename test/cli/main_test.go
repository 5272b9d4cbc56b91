// Package cli_test runs the atoll command against real API servers. There is no
// manager, so the tests write what it would.
package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/cli"
	"github.com/atoll-fleet/atoll/internal/install"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	hub     = sandbox.Hub
	memberA = "region-a"
	memberB = "region-b"

	enrolledBy = "atoll.io/enrolled-by"
)

// fleet is shared. Each test begins with Atoll installed in its hub, and nothing joined.
var fleet *sandbox.Sandbox

func TestMain(m *testing.M) { rig.Main(m, "cli", runtime.GOMAXPROCS(0), setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if fleet, err = suite.Up(ctx, sandbox.Options{Members: sandbox.DefaultMembers(2), NoMetrics: true}); err != nil {
		return err
	}
	if r := run(ctx, "install"); r.code != 0 {
		return fmt.Errorf("atoll install: %s", r.stderr)
	}
	return nil
}

type result struct {
	code           int
	stdout, stderr string
}

// buffer may be read while a command writes to it.
type buffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

type command struct {
	stdout, stderr buffer
	code           chan int
}

// start runs a command against the hub, unless args name another kubeconfig.
func start(ctx context.Context, verb string, args ...string) *command {
	return startLine(ctx, append([]string{verb, "--kubeconfig", fleet.Kubeconfig(hub)}, args...))
}

func startLine(ctx context.Context, line []string) *command {
	c := &command{code: make(chan int, 1)}
	go func() { c.code <- cli.Run(ctx, line, genericiooptions.IOStreams{Out: &c.stdout, ErrOut: &c.stderr}) }()
	return c
}

func (c *command) wait() result {
	code := <-c.code
	return result{code, c.stdout.String(), c.stderr.String()}
}

func run(ctx context.Context, verb string, args ...string) result {
	return start(ctx, verb, args...).wait()
}

func (r result) expect(t *testing.T, code int, phrases ...string) result {
	t.Helper()
	if r.code != code {
		t.Fatalf("exit code %d, want %d\n%s%s", r.code, code, r.stdout, r.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			t.Errorf("the output lacks %q:\n%s%s", phrase, r.stdout, r.stderr)
		}
	}
	return r
}

func startJoin(t *testing.T, name, member string, args ...string) *command {
	t.Helper()
	t.Cleanup(func() {
		run(context.Background(), "unjoin", name, "--orphan", "--member-kubeconfig", fleet.Kubeconfig(member))
	})
	return start(t.Context(), "join", append([]string{name, "--region", "west", "--member-kubeconfig", fleet.Kubeconfig(member)}, args...)...)
}

func join(t *testing.T, name, member string, args ...string) result {
	t.Helper()
	return startJoin(t, name, member, args...).wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	must(t, rig.Await(50*time.Millisecond, 2*time.Minute, func() error {
		if !holds() {
			return fmt.Errorf("waited in vain until %s", what)
		}
		return nil
	}))
}

func eventuallyShows(t *testing.T, output *buffer, phrase string) {
	t.Helper()
	eventually(t, "the output has "+phrase, func() bool { return strings.Contains(output.String(), phrase) })
}

func clientOf(t *testing.T, name string) client.Client {
	t.Helper()
	config, err := fleet.RESTConfig(name)
	must(t, err)
	c, err := install.NewClient(config)
	must(t, err)
	return c
}

func inSystem(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: name}
}

// create makes an object that lasts as long as the test.
func create[T client.Object](t *testing.T, cluster string, object T) T {
	t.Helper()
	c := clientOf(t, cluster)
	must(t, c.Create(t.Context(), object))
	t.Cleanup(func() { must(t, client.IgnoreNotFound(c.Delete(context.Background(), object))) })
	return object
}

// exists also brings object up to date.
func exists(t *testing.T, cluster string, object client.Object) bool {
	t.Helper()
	err := clientOf(t, cluster).Get(t.Context(), client.ObjectKeyFromObject(object), object)
	must(t, client.IgnoreNotFound(err))
	return err == nil
}

func registration(t *testing.T, name string) *v1alpha1.ClusterRegistration {
	t.Helper()
	var r v1alpha1.ClusterRegistration
	must(t, clientOf(t, hub).Get(t.Context(), client.ObjectKey{Name: name}, &r))
	return &r
}

func clusterID(t *testing.T, cluster string) string {
	t.Helper()
	var system corev1.Namespace
	must(t, clientOf(t, cluster).Get(t.Context(), client.ObjectKey{Name: metav1.NamespaceSystem}, &system))
	return string(system.UID)
}

// accountParts counts the hub's bindings, ServiceAccounts and tokens in a member.
func accountParts(t *testing.T, member string) int {
	t.Helper()
	c, ours := clientOf(t, member), client.MatchingLabels{enrolledBy: clusterID(t, hub)}
	var bindings rbacv1.ClusterRoleBindingList
	var accounts corev1.ServiceAccountList
	var tokens corev1.SecretList
	must(t, c.List(t.Context(), &bindings, ours))
	must(t, c.List(t.Context(), &accounts, ours))
	must(t, c.List(t.Context(), &tokens, ours, client.MatchingFields{"type": string(corev1.SecretTypeServiceAccountToken)}))
	return len(bindings.Items) + len(accounts.Items) + len(tokens.Items)
}

func storedKubeconfig(t *testing.T, name string) *clientcmdapi.Config {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: inSystem(name + "-kubeconfig")}
	if !exists(t, hub, secret) {
		t.Fatalf("%s has no Secret", name)
	}
	config, err := clientcmd.Load(secret.Data[v1alpha1.KubeconfigKey])
	must(t, err)
	return config
}

// leadsTo returns the ID of the cluster that a kubeconfig gives access to.
func leadsTo(t *testing.T, kubeconfig *clientcmdapi.Config) (string, error) {
	t.Helper()
	config, err := clientcmd.NewDefaultClientConfig(*kubeconfig, nil).ClientConfig()
	must(t, err)
	c, err := install.NewClient(config)
	must(t, err)
	var system corev1.Namespace
	err = c.Get(t.Context(), client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
	return string(system.UID), err
}

// editedKubeconfig writes a changed copy of a cluster's admin kubeconfig.
func editedKubeconfig(t *testing.T, cluster string, edit func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(fleet.Kubeconfig(cluster))
	must(t, err)
	current := config.Contexts[config.CurrentContext]
	edit(config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo])
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

func workload(name string) *v1alpha1.GlobalWorkload {
	return &v1alpha1.GlobalWorkload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec:       v1alpha1.GlobalWorkloadSpec{Image: "nginx:1.27"},
	}
}

func deployment(name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: name}
}

// placeInParis creates a workload, and a binding with two replicas in paris.
func placeInParis(t *testing.T, w *v1alpha1.GlobalWorkload) *v1alpha1.ResourceBinding {
	t.Helper()
	create(t, hub, w)
	return create(t, hub, &v1alpha1.ResourceBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name},
		Spec: v1alpha1.ResourceBindingSpec{
			Source:    v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GlobalWorkload", Namespace: w.Namespace, Name: w.Name},
			SourceUID: w.UID,
			Target:    deployment(w.Name),
			Replicas:  2,
			Clusters:  []v1alpha1.Assignment{{Name: "paris", Replicas: 2}},
		},
	})
}
