package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func expectRecords(t *testing.T, name string, want bool) {
	t.Helper()
	registered := exists(t, hub, &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: name}})
	stored := exists(t, hub, &corev1.Secret{ObjectMeta: inSystem(name + "-kubeconfig")})
	if registered != want || stored != want {
		t.Errorf("%s: registration %t, Secret %t, want both %t", name, registered, stored, want)
	}
}

func replaceCredentials(t *testing.T, name string, user *clientcmdapi.AuthInfo) {
	t.Helper()
	config := storedKubeconfig(t, name)
	config.AuthInfos["atoll"] = user
	data, err := clientcmd.Write(*config)
	must(t, err)
	secret := &corev1.Secret{ObjectMeta: inSystem(name + "-kubeconfig")}
	exists(t, hub, secret)
	secret.Data[v1alpha1.KubeconfigKey] = data
	must(t, clientOf(t, hub).Update(t.Context(), secret))
}

func TestUnjoinRevokesItsOwnRightsAndListsWhatKeepsRunning(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	placeInParis(t, workload("shop"))
	run(t.Context(), "unjoin", "paris").expect(t, 0, "paris unjoined", "Deployment default/shop   2 replicas", "atoll drain")
	expectRecords(t, "paris", false)
	eventually(t, "the account is gone", func() bool { return accountParts(t, memberA) == 0 })
	run(t.Context(), "unjoin", "paris").expect(t, 1, `no cluster is named "paris"`)
}

func TestTheHubCanJoinAndLeaveItsOwnFleet(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	join(t, "home", hub).expect(t, 0, "the hub's own cluster")
	run(t.Context(), "unjoin", "home").expect(t, 0)
	expectRecords(t, "home", false)
	eventually(t, "the account is gone", func() bool { return accountParts(t, hub) == 0 })

	system := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SystemNamespace}}
	if !exists(t, hub, system) || system.DeletionTimestamp != nil || !exists(t, hub, &corev1.ServiceAccount{ObjectMeta: inSystem("atoll-manager")}) {
		t.Error("the hub has lost part of its installation")
	}
	expectCredentialsFor(t, "paris", memberA)
}

func TestADeadMemberLeavesOnlyAsAnOrphan(t *testing.T) {
	join(t, "paris", memberB).expect(t, 0)
	placeInParis(t, workload("shop"))
	must(t, fleet.Stop(t.Context(), memberB))
	t.Cleanup(func() {
		must(t, fleet.Start(context.Background(), memberB))
		// Joining again is how an orphaned account is taken back, and then removed.
		run(context.Background(), "join", "paris", "--region", "west", "--member-kubeconfig", fleet.Kubeconfig(memberB)).expect(t, 0)
	})

	left := []string{"Deployment default/shop", "ClusterRoleBinding atoll-" + clusterID(t, hub)}
	run(t.Context(), "unjoin", "paris").expect(t, 3, append(left, "unreachable", "--orphan")...)
	expectRecords(t, "paris", true)
	run(t.Context(), "unjoin", "paris", "--orphan").expect(t, 0, left...)
	expectRecords(t, "paris", false)
}

func TestAMemberThatAnswers401LeavesWithTheCallersCredentials(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	replaceCredentials(t, "paris", &clientcmdapi.AuthInfo{Token: "expired"})
	run(t.Context(), "unjoin", "paris").expect(t, 3, "401 Unauthorized", "--member-context")
	run(t.Context(), "unjoin", "paris", "--orphan", "--member-kubeconfig", fleet.Kubeconfig(memberB)).expect(t, 1, "leads to another cluster")
	expectRecords(t, "paris", true)

	run(t.Context(), "unjoin", "paris", "--member-kubeconfig", fleet.Kubeconfig(memberA)).expect(t, 0)
	expectAccountParts(t, memberA, 0)
}

func TestUnjoinRunsNoCommandFromAStoredKubeconfig(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	trace := filepath.Join(t.TempDir(), "ran")
	replaceCredentials(t, "paris", &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "touch", Args: []string{trace}, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}})
	run(t.Context(), "unjoin", "paris").expect(t, 3, "credential plugin")
	if _, err := os.Stat(trace); err == nil {
		t.Error("the command ran")
	}
}

func removalIn(member string) *v1alpha1.PendingRemoval {
	return &v1alpha1.PendingRemoval{
		ObjectMeta: metav1.ObjectMeta{Name: member + "-old"},
		Spec: v1alpha1.PendingRemovalSpec{
			ClusterName: member,
			Target:      deployment("old"),
			Binding:     v1alpha1.BindingReference{Namespace: "default", Name: "old", UID: "1", Created: metav1.Now()},
		},
	}
}

func TestPendingRemovalsHoldUnjoin(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	ours, others := create(t, hub, removalIn("paris")), create(t, hub, removalIn("lyon"))
	run(t.Context(), "unjoin", "paris").expect(t, 3, "removals wait for it (1)", "Deployment default/old")
	expectAccountParts(t, memberA, 3)

	run(t.Context(), "unjoin", "paris", "--orphan").expect(t, 0, "Deployment default/old", "Revoked")
	if exists(t, hub, ours) || !exists(t, hub, others) {
		t.Error("want only the removals of paris deleted")
	}
	eventually(t, "the account is gone", func() bool { return accountParts(t, memberA) == 0 })
}

func TestUnjoinKeepsWhatAnotherRegistrationUses(t *testing.T) {
	join(t, "paris", memberA).expect(t, 0)
	create(t, hub, handWritten("twin", "paris-kubeconfig"))
	run(t.Context(), "unjoin", "paris").expect(t, 0, "which twin uses")
	expectCredentialsFor(t, "paris", memberA)
	run(t.Context(), "unjoin", "twin", "--member-kubeconfig", fleet.Kubeconfig(memberA)).expect(t, 0)
	expectRecords(t, "paris", false)
	expectAccountParts(t, memberA, 0)
}

func TestUnjoinKeepsASecretThatAtollDidNotMake(t *testing.T) {
	admin, err := os.ReadFile(fleet.Kubeconfig(memberA))
	must(t, err)
	secret := create(t, hub, &corev1.Secret{ObjectMeta: inSystem("mine"), Data: map[string][]byte{v1alpha1.KubeconfigKey: admin}})
	create(t, hub, handWritten("manual", "mine"))
	run(t.Context(), "unjoin", "manual").expect(t, 0, "Atoll did not make")
	if !exists(t, hub, secret) {
		t.Error("the Secret is gone")
	}
}
