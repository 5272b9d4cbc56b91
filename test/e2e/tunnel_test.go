package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

// restless is a workload in the tunnelled member that leaves at the first sign of an outage.
const restless = primary + ", failover: {after: 1s}, failback: {after: 1h}"

// agentMeta names the agent's Deployment and Secret in the member.
func (s *scene) agentMeta() metav1.ObjectMeta {
	s.Helper()
	system := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem}}
	s.must(s.read(hub, system))
	return metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: enroll.AgentName(string(system.UID))}
}

// registerWithoutAgent adds a member behind a tunnel that nobody opens.
func (s *scene) registerWithoutAgent(name string) {
	s.Helper()
	registration := registrationNamed(name)
	registration.Spec = v1alpha1.ClusterRegistrationSpec{Region: name, Tunnel: &v1alpha1.Tunnel{ServiceAccountName: name}}
	s.borrow(hub, registration)
}

func TestAgentsCredentialOpensNoOtherCluster(t *testing.T) {
	const other = "other"
	s := alone(t)
	s.registerWithoutAgent(other)
	secret, kubeconfig := &corev1.Secret{ObjectMeta: s.agentMeta()}, filepath.Join(t.TempDir(), "kubeconfig")
	s.must(s.read(tunnelled, secret))
	s.must(os.WriteFile(kubeconfig, secret.Data[v1alpha1.KubeconfigKey], 0o600))
	attach := func(member string) string {
		return strings.TrimSuffix(clusterv1alpha1.ProxyPath(member), "proxy") + "attach"
	}

	for _, path := range []string{
		attach(other), attach(b), clusterv1alpha1.ProxyPath(b) + "/version", clusterv1alpha1.ProxyPath(tunnelled) + "/version",
		"/api/v1/namespaces/atoll-system/secrets", "/apis/atoll.io/v1alpha1/clusterregistrations",
	} {
		s.assertContains(s.run(fleet.Kubectl(), "--kubeconfig", kubeconfig, "get", "--raw", path).stderr, "Forbidden", "atoll-agent-")
	}
	// The right to attach is not enough.
	s.assertContains(s.run(fleet.Kubectl(), s.flags(hub, []string{"get", "--raw", attach(tunnelled)})...).stderr, "Forbidden", "only ServiceAccount")
}

func TestProxyActsAsTheCallerThroughATunnel(t *testing.T) {
	s := parallel(t)
	s.workload("web", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
	s.kubectl(hub, "create", "clusterrole", s.namespace, "--verb=get", "--resource=clusters.cluster.atoll.io/proxy")
	s.kubectl(hub, "create", "clusterrolebinding", s.namespace, "--clusterrole", s.namespace, "--user", s.namespace)
	config, err := fleet.RESTConfig(hub)
	s.must(err)
	try := func(args ...string) output {
		return s.run(fleet.Kubectl(), s.flags(hub, append(args, "--server", config.Host+clusterv1alpha1.ProxyPath(tunnelled), "--as", s.namespace))...)
	}

	s.eventually("the member itself refuses the caller", func() error { return contains(try("get", "pods").stderr, s.namespace, `cannot list resource "pods"`) })
	s.kubectl(tunnelled, "create", "rolebinding", "reader", "--clusterrole=view", "--user", s.namespace)
	s.eventually("the member lets the caller in", func() error {
		return contains(try("rollout", "status", "deployment/web").stdout, "successfully rolled out")
	})
}

func TestAgentIsLostAndRevoked(t *testing.T) {
	s := alone(t)
	s.Cleanup(s.joinByTunnel)
	w := s.workload("web", "%s, failover: {after: 1s}, failback: {after: 1s}", primary)
	w.awaitSettled(shares{a: 1})
	uid := w.copyIn(a).UID

	s.must(fleet.Stop(s.ctx, agent))
	s.awaitHealth(tunnelled, v1alpha1.ReasonAgentDisconnected)
	w.awaitReady(shares{b: 1})
	s.must(fleet.Start(s.ctx, agent))
	w.awaitSettled(shares{a: 1})
	w.assertSameCopy(a, uid)

	s.kubectl(hub, "delete", "secrets", "-n", v1alpha1.SystemNamespace, "-l", "atoll.io/agent-of="+tunnelled)
	s.awaitHealth(tunnelled, v1alpha1.ReasonUnauthorized, "revoked")
	s.joinByTunnel() // The agent runs on, and finds the new token by itself.
	w.awaitSettled(shares{a: 1})
}

// assertNeverLost checks that the tunnelled member has been healthy, and has kept a workload, since a time.
func (w workload) assertNeverLost(healthySince time.Time) {
	w.Helper()
	w.assertFullyServed(tunnelled)
	w.assertLastMove(v1alpha1.ReasonPlaced)
	w.assert(w.healthChanged(tunnelled).Equal(healthySince), "%s has had an outage", tunnelled)
}

func TestNewLeaderWaitsForASlowAgent(t *testing.T) {
	const absent = "absent"
	s := alone(t)
	w := s.workload("web", restless)
	w.awaitSettled(shares{a: 1})
	healthySince := s.healthChanged(tunnelled)

	s.Cleanup(func() { s.must(fleet.Thaw(s.ctx, agent)) })
	s.must(fleet.Freeze(s.ctx, agent))
	s.stopManager()
	s.startManager()
	s.eventually("the new leader serves", func() error {
		out := s.run(fleet.Kubectl(), s.flags(hub, []string{"get", "--raw", "/apis/cluster.atoll.io/v1alpha1/clusters"})...)
		return expect(out.code == 0, "%s", out.stderr)
	})
	// A member that the leader has not inherited gets no grace, and so shows when the other would be judged without.
	// Its creation time, which is in whole seconds, must be after the leader's start.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	s.registerWithoutAgent(absent)
	s.awaitUnhealthy(absent)
	s.must(fleet.Thaw(s.ctx, agent))
	s.awaitProbes(tunnelled)
	w.assertNeverLost(healthySince)
}

func TestJoiningAgainMovesNothingWhateverTheRoute(t *testing.T) {
	s := alone(t)
	w := s.workload("web", restless)
	w.awaitSettled(shares{a: 1})
	healthySince := s.healthChanged(tunnelled)

	s.joinByTunnel()
	w.assertNeverLost(healthySince)
	s.dialDirectly(tunnelled)
	w.assertNeverLost(healthySince)
	s.joinByTunnel()
	w.assertNeverLost(healthySince)
}

func TestMemberLeavesThroughItsTunnel(t *testing.T) {
	s := alone(t)
	s.Cleanup(func() {
		s.must(fleet.Stop(s.ctx, agent)) // Its ServiceAccount has gone.
		s.joinByTunnel()
	})
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: s.registration(tunnelled).Spec.Tunnel.ServiceAccountName}}
	s.assertContains(s.atoll(0, "unjoin", tunnelled).stderr, "Revoked")
	s.awaitGone(hub, account)
	s.awaitGone(tunnelled, &appsv1.Deployment{ObjectMeta: s.agentMeta()})
	s.awaitGone(tunnelled, &corev1.Secret{ObjectMeta: s.agentMeta()})
}
