package cli_test

import (
	"context"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/internal/client/status"
)

func TestStatusShowsTheChosenNamespaces(t *testing.T) {
	create(t, hub, handWritten("paris", "paris"))
	create(t, hub, workload("shop"))
	elsewhere := workload("news")
	elsewhere.Namespace = "kube-public"
	create(t, hub, elsewhere)

	for args, want := range map[string]string{"-o json": "shop", "-o yaml -n kube-public": "news", "-o json -A": "shop news"} {
		var report status.Report
		must(t, yaml.UnmarshalStrict([]byte(run(t.Context(), "status", strings.Fields(args)...).expect(t, 0).stdout), &report))
		var names []string
		for _, w := range report.Workloads {
			names = append(names, w.Name)
		}
		if got := strings.Join(names, " "); got != want || len(report.Clusters) != 1 {
			t.Errorf("%s: got %d clusters and the workloads %q, want 1 and %q", args, len(report.Clusters), got, want)
		}
	}
}

func TestATenantSeesTheirWorkloadsWithoutTheClusters(t *testing.T) {
	create(t, hub, workload("shop"))
	grant(t, "tenant", "atoll-view")
	tenant := editedKubeconfig(t, hub, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) { user.Impersonate = "tenant" })
	run(t.Context(), "status", "--kubeconfig", tenant).expect(t, 0, "shop", "you may not list them")
	run(t.Context(), "status", "--kubeconfig", tenant, "-A").expect(t, 1, "forbidden")
}

func TestAWatchOutlastsARestartOfTheHub(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	watch := start(ctx, "status", "--watch")
	eventuallyShows(t, &watch.stdout, "No workloads")
	create(t, hub, workload("before"))
	eventuallyShows(t, &watch.stdout, "before")

	must(t, fleet.Stop(t.Context(), hub))
	eventuallyShows(t, &watch.stderr, "Lost the hub")
	dead := run(t.Context(), "status")
	must(t, fleet.Start(t.Context(), hub))
	dead.expect(t, 1, "hub", "connection refused")

	create(t, hub, workload("after"))
	eventuallyShows(t, &watch.stdout, "after")
	interrupt()
	if out := watch.wait().expect(t, 0).stdout; strings.Count(out, "--- ") != 3 || strings.Contains(out, "\x1b") {
		t.Errorf("want one plain report for each of three states, got:\n%s", out)
	}
}

func TestAHungHubIsGivenUpOn(t *testing.T) {
	must(t, fleet.Freeze(t.Context(), hub))
	hung := run(t.Context(), "status")
	must(t, fleet.Thaw(t.Context(), hub))
	hung.expect(t, 1, "hub", "no answer within")
}
