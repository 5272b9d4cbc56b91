package cli_test

import (
	"context"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func joinByTunnel(t *testing.T, name, member string, args ...string) result {
	t.Helper()
	return join(t, name, member, append([]string{"--tunnel", "--agent-image", sandbox.AgentImage}, args...)...)
}

func agentMeta(t *testing.T) metav1.ObjectMeta {
	t.Helper()
	return inSystem(enroll.AgentName(clusterID(t, hub)))
}

// expectRoute checks that paris, which is member A, has all that its route needs and nothing of the other's.
func expectRoute(t *testing.T, tunnelled bool) {
	t.Helper()
	for what, is := range map[string]bool{
		"the registration has a tunnel":     registration(t, "paris").Spec.Tunnel != nil,
		"the member has an agent":           exists(t, memberA, &appsv1.Deployment{ObjectMeta: agentMeta(t)}),
		"the member has a token of the hub": exists(t, memberA, &corev1.Secret{ObjectMeta: agentMeta(t)}),
		"the hub has an agent's account":    accountParts(t, hub) == 3,
		"the hub has no kubeconfig":         !exists(t, hub, &corev1.Secret{ObjectMeta: inSystem("paris-kubeconfig")}),
		"the member has no lasting token":   accountParts(t, memberA) == 2,
	} {
		if is != tunnelled {
			t.Errorf("%s: %t", what, is)
		}
	}
}

func TestJoinMovesAMemberIntoATunnelAndOut(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	joinByTunnel(t, "paris", memberA).expect(t, 0, "paris joined", "--hub-server")
	expectRoute(t, true)
	join(t, "paris", memberA).expect(t, 1, "--tunnel=false")
	expectRoute(t, true)
	join(t, "paris", memberA, "--tunnel=false").expect(t, 0)
	expectRoute(t, false)
	expectAccountParts(t, hub, 0)
	expectCredentialsFor(t, "paris", memberA)
}

func TestJoiningAgainUpdatesTheAgentAndKeepsWhatOthersAdded(t *testing.T) {
	joinByTunnel(t, "paris", memberA).expect(t, 0)
	joinByTunnel(t, "lyon", memberB).expect(t, 0)
	if *registration(t, "paris").Spec.Tunnel == *registration(t, "lyon").Spec.Tunnel {
		t.Error("two agents share an account")
	}
	agent, secret := &appsv1.Deployment{ObjectMeta: agentMeta(t)}, &corev1.Secret{ObjectMeta: agentMeta(t)}
	exists(t, memberA, agent)
	before := agent.DeepCopy()
	agent.Spec.Template.Spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: "registry"}}
	must(t, clientOf(t, memberA).Patch(t.Context(), agent, client.MergeFrom(before), client.FieldOwner("admin")))

	const image, server = "localhost/atoll:next", "https://localhost:6443"
	joinByTunnel(t, "paris", memberA, "--agent-image", image, "--hub-server", server).expect(t, 0)
	joinByTunnel(t, "paris", memberA, "--agent-image", image).expect(t, 0, server)
	exists(t, memberA, agent)
	if pod := agent.Spec.Template.Spec; pod.Containers[0].Image != image || len(pod.ImagePullSecrets) != 1 {
		t.Errorf("the pod is %+v", pod)
	}
	exists(t, memberA, secret)
	stored, err := clientcmd.Load(secret.Data[v1alpha1.KubeconfigKey])
	must(t, err)
	if got := stored.Clusters["paris"].Server; got != server {
		t.Errorf("the agent dials %s, want %s", got, server)
	}
	expectAccountParts(t, hub, 6) // One token each.

	run(t.Context(), "unjoin", "paris", "--member-kubeconfig", fleet.Kubeconfig(memberA)).expect(t, 0)
	expectAccountParts(t, hub, 3)
	expectAccountParts(t, memberA, 0)
}

func TestTheAgentsPodMeetsTheRestrictedStandard(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	system := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SystemNamespace}}
	exists(t, memberA, system)
	system.Labels["pod-security.kubernetes.io/warn"] = "restricted"
	must(t, clientOf(t, memberA).Update(t.Context(), system))
	if r := joinByTunnel(t, "paris", memberA).expect(t, 0); strings.Contains(r.stderr, "PodSecurity") {
		t.Error(r.stderr)
	}
}

func TestAFailedJoinByTunnelTakesItsRightsBack(t *testing.T) {
	create(t, hub, &corev1.ServiceAccount{ObjectMeta: inSystem("atoll-agent-" + clusterID(t, memberB))})
	joinByTunnel(t, "lyon", memberB).expect(t, 1, "on the hub", "Atoll did not make")
	expectAccountParts(t, memberB, 0)

	join(t, "paris", memberA).expect(t, 0)
	foreign := create(t, memberA, &corev1.Secret{ObjectMeta: agentMeta(t)})
	joinByTunnel(t, "paris", memberA).expect(t, 1, "in the member", "Atoll did not make")
	if !exists(t, memberA, foreign) || exists(t, memberA, &appsv1.Deployment{ObjectMeta: agentMeta(t)}) {
		t.Error("want another's Secret kept, and no agent")
	}
	expectAccountParts(t, hub, 0)
	expectCredentialsFor(t, "paris", memberA)
}

func TestAHealthyMemberIsNotGivenUpForAnAgentThatDoesNotStart(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	r := registration(t, "paris")
	r.Status.Healthy = true
	must(t, clientOf(t, hub).Status().Update(t.Context(), r))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	joining := start(ctx, "join", "paris", "--region", "west", "--member-kubeconfig", fleet.Kubeconfig(memberA), "--tunnel", "--agent-image", "localhost/atoll:broken")
	eventuallyShows(t, &joining.stderr, "Waiting for the agent")
	interrupt()
	joining.wait().expect(t, 130, "paris stays as it was")
	expectRoute(t, false)
	expectCredentialsFor(t, "paris", memberA)
}

func TestAMemberWhoseTunnelIsShutLeavesOnlyAsAnOrphan(t *testing.T) {
	joinByTunnel(t, "paris", memberA).expect(t, 0)
	left := "Deployment atoll-system/" + agentMeta(t).Name
	run(t.Context(), "unjoin", "paris").expect(t, 3, "unreachable", "--member-context", left)
	expectRoute(t, true)
	run(t.Context(), "unjoin", "paris", "--orphan").expect(t, 0, left)
	expectAccountParts(t, hub, 0)
	// Joining again takes the orphaned account back, and removes its agent.
	join(t, "paris", memberA).expect(t, 0)
	expectRoute(t, false)
}

func TestARegistrationHasExactlyOneRoute(t *testing.T) {
	both, neither := handWritten("both", "secret"), handWritten("neither", "")
	both.Spec.Tunnel = &v1alpha1.Tunnel{ServiceAccountName: "agent"}
	for _, r := range []*v1alpha1.ClusterRegistration{both, neither} {
		if err := clientOf(t, hub).Create(t.Context(), r, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "exactly one of") {
			t.Errorf("%s: %v", r.Name, err)
		}
	}
}
