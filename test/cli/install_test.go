package cli_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func kubectl(t *testing.T, cluster string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), fleet.Kubectl(), append([]string{"--kubeconfig", fleet.Kubeconfig(cluster), "--cache-dir", filepath.Join(fleet.Dir(), "cache")}, args...)...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestInstallingAgainWritesNothing(t *testing.T) {
	versions := func() string {
		out, err := kubectl(t, hub, "get", "-R", "-f", "../../deploy", "-o", "custom-columns=:.kind,:.metadata.name,:.metadata.resourceVersion")
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return out
	}
	before := versions()
	run(t.Context(), "install").expect(t, 0, "installed")
	if diff := cmp.Diff(before, versions()); diff != "" {
		t.Error(diff)
	}
}

func TestPlainKubectlAppliesTheCRDs(t *testing.T) {
	if out, err := kubectl(t, memberB, "apply", "--dry-run=server", "-f", "../../deploy/crds"); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestAHubWithoutAtollSaysToInstall(t *testing.T) {
	for _, line := range [][]string{
		{"status"},
		{"status", "--watch"},
		{"cordon", "a"},
		{"unjoin", "a"},
		{"join", "a", "--region", "west", "--member-kubeconfig", fleet.Kubeconfig(memberA)},
	} {
		run(t.Context(), line[0], append(line[1:], "--kubeconfig", fleet.Kubeconfig(memberB))...).expect(t, 1, "run `atoll install`")
	}
}

func grant(t *testing.T, user, role string) {
	t.Helper()
	create(t, hub, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: user},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user}},
	})
	eventually(t, user+" has the role", func() bool {
		_, err := kubectl(t, hub, "auth", "can-i", "list", "globalworkloads", "--as", user)
		return err == nil
	})
}

func TestRolesGiveWhatIsNeededAndNoMore(t *testing.T) {
	const manager = "system:serviceaccount:atoll-system:atoll-manager"
	grant(t, "editor", "atoll-edit")
	grant(t, "viewer", "atoll-view")
	for _, c := range []struct{ user, request, want string }{
		{manager, "watch secrets -n atoll-system", "yes"},
		{manager, "update leases -n atoll-system", "yes"},
		{manager, "patch globalworkloads --subresource status", "yes"},
		{manager, "create resourcebindings", "yes"},
		{manager, "watch secrets -A", "yes"},
		{manager, "patch deployments --subresource status", "yes"},
		{manager, "update overridepolicies --subresource status", "yes"},
		{manager, "patch deployments", "no"},
		{manager, "patch propagationpolicies", "no"},
		{manager, "update secrets -n atoll-system", "no"},
		{manager, "delete globalworkloads", "no"},
		{"editor", "create globalworkloads", "yes"},
		{"editor", "patch globalworkloads --subresource scale", "yes"},
		{"editor", "patch globalworkloads --subresource status", "no"},
		{"editor", "delete resourcebindings", "no"},
		{"editor", "create propagationpolicies", "yes"},
		{"editor", "delete overridepolicies", "yes"},
		{"editor", "create clusteroverridepolicies -A", "no"},
		{"viewer", "list overridepolicies", "yes"},
		{"viewer", "create propagationpolicies", "no"},
		{"viewer", "list resourcebindings", "yes"},
		{"viewer", "create globalworkloads", "no"},
	} {
		// kubectl fails when the answer is no.
		got, _ := kubectl(t, hub, append([]string{"auth", "can-i", "--as", c.user}, strings.Fields(c.request)...)...)
		if strings.TrimSpace(got) != c.want {
			t.Errorf("may %s %s? Got %q, want %s", c.user, c.request, got, c.want)
		}
	}
}
