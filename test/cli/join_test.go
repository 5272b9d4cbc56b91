package cli_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func expectCredentialsFor(t *testing.T, name, member string) {
	t.Helper()
	if id, err := leadsTo(t, storedKubeconfig(t, name)); err != nil || id != clusterID(t, member) {
		t.Errorf("the credentials of %s lead to %q (%v), not to %s", name, id, err, member)
	}
}

func expectAccountParts(t *testing.T, member string, want int) {
	t.Helper()
	if got := accountParts(t, member); got != want {
		t.Errorf("%s has %d of the hub's bindings, ServiceAccounts and tokens, want %d", member, got, want)
	}
}

func TestJoinStoresSelfContainedCredentialsOfItsOwn(t *testing.T) {
	kubeconfig := editedKubeconfig(t, memberA, func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
		c.CertificateAuthority = filepath.Join(t.TempDir(), "ca.crt")
		must(t, os.WriteFile(c.CertificateAuthority, c.CertificateAuthorityData, 0o600))
		c.CertificateAuthorityData = nil
	})
	join(t, "paris", memberA, "--member-kubeconfig", kubeconfig, "--zone", "z1", "--provider", "metal", "--label", "env=prod").
		expect(t, 0, "paris joined", "cluster-admin")

	r := registration(t, "paris")
	want := v1alpha1.ClusterRegistrationSpec{
		Region: "west", Zone: "z1", Provider: "metal", ClusterID: clusterID(t, memberA),
		KubeconfigSecretRef: v1alpha1.SecretReference{Name: "paris-kubeconfig"},
	}
	if diff := cmp.Diff(want, r.Spec); diff != "" || r.Labels["env"] != "prod" {
		t.Errorf("labels %v, spec %s", r.Labels, diff)
	}
	stored := storedKubeconfig(t, "paris")
	if user := stored.AuthInfos["atoll"]; user.Token == "" || user.ClientKeyData != nil || stored.Clusters["paris"].CertificateAuthority != "" {
		t.Error("the stored kubeconfig has no token, has the caller's key, or names a file")
	}
	expectCredentialsFor(t, "paris", memberA)
}

func TestJoinStoresTheManagersAddressForTheMember(t *testing.T) {
	other, err := fleet.RESTConfig(memberB)
	must(t, err)
	join(t, "paris", memberA, "--server", other.Host).expect(t, 0)
	if got := storedKubeconfig(t, "paris").Clusters["paris"].Server; got != other.Host {
		t.Errorf("stored %s, want %s", got, other.Host)
	}
}

func TestJoiningAgainReplacesTheTokenAndKeepsTheRest(t *testing.T) {
	join(t, "paris", memberA, "--label", "env=prod", "--zone", "z1").expect(t, 0)
	run(t.Context(), "cordon", "paris").expect(t, 0)
	old := storedKubeconfig(t, "paris")

	join(t, "paris", memberA, "--label", "tier=gold").expect(t, 0)
	if r := registration(t, "paris"); len(r.Spec.Taints) != 1 || len(r.Labels) != 2 || r.Spec.Zone != "z1" {
		t.Errorf("labels %v, spec %+v", r.Labels, r.Spec)
	}
	expectCredentialsFor(t, "paris", memberA)
	expectAccountParts(t, memberA, 3)
	eventually(t, "the old token is refused", func() bool {
		_, err := leadsTo(t, old)
		return apierrors.IsUnauthorized(err)
	})
}

func TestOneClusterHasOneNameAndOneNameOneCluster(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	join(t, "lyon", memberA).expect(t, 1, "already joined as paris")
	join(t, "paris", memberB).expect(t, 1, "taken by another cluster")
	expectCredentialsFor(t, "paris", memberA)
	expectAccountParts(t, memberB, 0)
}

func handWritten(name, secret string) *v1alpha1.ClusterRegistration {
	return &v1alpha1.ClusterRegistration{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.ClusterRegistrationSpec{Region: "west", KubeconfigSecretRef: v1alpha1.SecretReference{Name: secret}},
	}
}

func TestJoinRecognisesAClusterThatWasRegisteredByHand(t *testing.T) {
	r := create(t, hub, handWritten("manual", "manual"))
	r.Status.ClusterID = clusterID(t, memberA)
	must(t, clientOf(t, hub).Status().Update(t.Context(), r))
	join(t, "paris", memberA).expect(t, 1, "already joined as manual")
}

// onlyWinner returns the index of the one command that succeeded.
func onlyWinner(t *testing.T, commands []*command) int {
	t.Helper()
	var winners []int
	var results []result
	for i, c := range commands {
		if results = append(results, c.wait()); results[i].code == 0 {
			winners = append(winners, i)
		}
	}
	if len(winners) != 1 {
		t.Fatalf("want one success, got %+v", results)
	}
	return winners[0]
}

func TestOfConcurrentJoinsOfOneClusterOneWins(t *testing.T) {
	var joins []*command
	for i := range 5 {
		joins = append(joins, startJoin(t, fmt.Sprint("name-", i), memberA))
	}
	expectCredentialsFor(t, fmt.Sprint("name-", onlyWinner(t, joins)), memberA)
	expectAccountParts(t, memberA, 3)
}

func TestOfConcurrentJoinsUnderOneNameOneWins(t *testing.T) {
	for round := range 3 {
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			members := []string{memberA, memberB}
			winner := onlyWinner(t, []*command{startJoin(t, "paris", memberA), startJoin(t, "paris", memberB)})
			expectCredentialsFor(t, "paris", members[winner])
			expectAccountParts(t, members[1-winner], 0)
		})
	}
}

func TestJoinOverwritesNothingOfAnothers(t *testing.T) {
	create(t, hub, &corev1.Secret{ObjectMeta: inSystem("paris-kubeconfig")})
	join(t, "paris", memberA).expect(t, 1, "Atoll did not make")

	join(t, "lyon", memberA).expect(t, 0)
	run(t.Context(), "unjoin", "lyon", "--member-kubeconfig", fleet.Kubeconfig(memberA)).expect(t, 0)
	foreign := create(t, memberA, &corev1.ServiceAccount{ObjectMeta: inSystem("atoll-" + clusterID(t, hub))})
	join(t, "lyon", memberA).expect(t, 1, "Atoll did not make")
	if !exists(t, memberA, foreign) {
		t.Error("the failed join deleted another's ServiceAccount")
	}
	expectAccountParts(t, memberA, 0)
}

func TestTwoHubsShareAMember(t *testing.T) {
	// Member A stands in for the second hub. No other test minds that it has the CRDs.
	second := []string{"--kubeconfig", fleet.Kubeconfig(memberA)}
	run(t.Context(), "install", second...).expect(t, 0)
	join(t, "paris", memberB).expect(t, 0)
	join(t, "paris", memberB, second...).expect(t, 0)
	run(t.Context(), "unjoin", slices.Concat(second, []string{"paris"})...).expect(t, 0)
	expectAccountParts(t, memberB, 3)
	expectCredentialsFor(t, "paris", memberB)
}

func TestAnInterruptedJoinExitsAsInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	run(ctx, "join", "paris", "--region", "west", "--member-kubeconfig", fleet.Kubeconfig(memberA)).expect(t, 130)
	if exists(t, memberA, &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "atoll-" + clusterID(t, hub)}}) {
		t.Error("the member has a binding")
	}
}

func TestClusterNamesAreCompleted(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	startLine(t.Context(), []string{"__complete", "drain", "--kubeconfig", fleet.Kubeconfig(hub), ""}).wait().expect(t, 0, "paris\twest")
}
