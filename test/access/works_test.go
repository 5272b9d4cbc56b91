package access_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Applied in Atoll's name, a manifest that had one field more, less or different would change the copy.
func TestAWorkIsExactlyWhatTheMemberGot(t *testing.T) {
	var works clusterv1alpha1.WorkList
	must(t, json.Unmarshal([]byte(admin(hub).kubectl(t, "get works -n shop -o json").expect(0).stdout), &works))
	if len(works.Items) != 6 {
		t.Fatalf("got %d works, want a Deployment, a Secret and a Service for each of two members", len(works.Items))
	}
	for _, work := range works.Items {
		if work.Spec.Manifest == nil {
			t.Fatalf("%s has no manifest: %s", work.Name, work.Status.Message)
		}
		member := admin(work.Spec.Cluster)
		member.stdin = string(work.Spec.Manifest.Raw)
		live := member.kubectl(t, "get -n shop -o yaml", work.Spec.Source.Kind, work.Spec.Source.Name).expect(0).stdout
		applied := member.kubectl(t, "apply -f - -o yaml --server-side --dry-run=server --field-manager", v1alpha1.FieldManager).expect(0).stdout
		if diff := cmp.Diff(live, applied); diff != "" {
			t.Errorf("%s differs (-copy +work):\n%s", work.Name, diff)
		}
	}
	const shareAndOverride = "jsonpath={.spec.manifest.spec.replicas} {.spec.manifest.spec.template.spec.containers[0].env[0].value}"
	admin(hub).kubectl(t, "get work region-b.web-deployment -n shop -o", shareAndOverride).expect(0, "^1 region-b$")
}

func TestWorksAreShownAsTablesAndSelected(t *testing.T) {
	u := admin(hub)
	u.kubectl(t, "get works -A").expect(0, `^NAMESPACE +NAME +CLUSTER +SOURCE +STATE +AGE$`, `^shop +region-a.web-deployment +region-a +Deployment/web +Ready `)
	u.kubectl(t, "get works -n shop -l atoll.io/cluster=region-b").expect(0, b).without(a)
	u.kubectl(t, "get works -n shop --field-selector spec.source.kind=Service").expect(0, "Service/web").without("Deployment")
	u.kubectl(t, "get works -n shop --field-selector spec.colour=red").expect(1, `cannot be selected by "spec.colour"`)
	u.kubectl(t, "get works -n default").expect(0, "No resources found")
	for _, name := range []string{"region-c.web-deployment", "region-a.other-deployment", "web-deployment"} {
		u.kubectl(t, "get work -n shop", name).expect(1, "NotFound")
	}
}

func TestReadingAWorkNeedsTheRightToReadItsSource(t *testing.T) {
	const secretWork = api + "/namespaces/shop/works/region-a.password-secret"
	u, password := employee(t, "carol"), base64.StdEncoding.EncodeToString([]byte("swordfish"))
	admin(hub).create(t, "rolebinding -n shop carol --clusterrole view --group carol")
	u.awaitStatus(t, api+"/namespaces/shop/works/region-a.web-deployment", http.StatusOK)
	u.kubectl(t, "get work region-a.password-secret -n shop").expect(1, `cannot get resource "secrets"`)
	u.kubectl(t, "get works -n shop -o yaml").expect(0, "name: region-a.web-deployment").without(password)
	u.kubectl(t, "get works -n shop --field-selector spec.source.kind=Secret").expect(0, "No resources found")
	u.kubectl(t, "get works -A").expect(1, "Forbidden")

	admin(hub).create(t, "role -n shop password --verb get --resource secrets --resource-name password")
	admin(hub).create(t, "rolebinding -n shop password --role password --group carol")
	u.awaitStatus(t, secretWork, http.StatusOK)
	u.kubectl(t, "get works -n shop -o yaml").expect(0, password)
}
