package e2e_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestMembersAllocateAServicesAddressesAndKeepThem(t *testing.T) {
	s := parallelTeam(t)
	chosen, headless := s.service("chosen", "type: NodePort"), s.service("headless", "clusterIP: None")
	// An API server allocates from the lowest ports last.
	explicit := s.submit("v1", "Service", "explicit", "spec: {type: NodePort, ports: [{port: 80, nodePort: 30042}]}")
	hubsPort := chosen.field(hub, ".spec.ports[0].nodePort")
	s.in(a).submit("v1", "Service", "theirs", "spec: {type: NodePort, ports: [{port: 80, nodePort: %s}]}", hubsPort)
	s.policy("all", allServices, "clusterNames: [region-a]")
	s.awaitAllIn([]teamObject{chosen, headless, explicit}, a)
	headless.assertField(a, ".spec.clusterIP", "None")
	explicit.assertField(a, ".spec.ports[0].nodePort", "30042")

	const addresses = ".spec.clusterIP}:{.spec.ports[0].nodePort"
	before := chosen.field(a, addresses)
	s.kubectl(hub, "patch", "service/chosen", `--patch={"spec": {"ports": [{"port": 80, "targetPort": 8080}]}}`)
	chosen.awaitField(a, ".spec.ports[0].targetPort", "8080")
	chosen.assertField(a, addresses, before)

	chosen.edit(hub, "spec: {type: ClusterIP}")
	chosen.awaitField(a, addresses, strings.Split(before, ":")[0]+":")
}

func TestEachMemberFillsInItsOwnServiceAccountToken(t *testing.T) {
	s := parallelTeam(t)
	account := s.submit("v1", "ServiceAccount", "robot", "")
	token := s.submit("v1", "Secret", "robot-token", "type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: robot}}")
	filledIn := func(cluster string) string {
		token.awaitField(cluster, `.metadata.annotations.kubernetes\.io/service-account\.uid`, string(account.get(cluster).GetUID()))
		return token.field(cluster, ".data.token")
	}
	hubs := filledIn(hub)
	s.policy("all", allSecrets+account.selector(), "clusterNames: [region-a]")
	s.awaitAllIn([]teamObject{account, token}, a)
	theirs := filledIn(a)
	s.assert(theirs != "" && theirs != hubs, "the member has no token of its own")

	account.edit(a, "secrets: [{name: added-by-the-member}]")
	for _, o := range []teamObject{account, token} {
		o.edit(hub, "metadata: {labels: {edited: once}}")
		o.awaitField(a, ".metadata.labels.edited", "once")
		o.awaitIn(a)
		o.assertChanges(a, 2)
	}
	account.assertField(a, ".secrets[*].name", "added-by-the-member")
	s.assert(filledIn(a) == theirs, "the member's token was replaced")
	secrets := s.kubectl(a, "get", "secrets", "-o", "name")
	s.assert(secrets == "secret/robot-token\n", "the member has the Secrets %s", secrets)
}

func TestJobRunsWholeInOneMemberUnderThatMembersUID(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allJobs, "regionPreference: [us-east, us-west]")
	ordinary := s.job("ordinary", firstImage, "completions: 3, parallelism: 3, completionMode: Indexed")
	manual := s.job("manual", firstImage, "manualSelector: true, selector: {matchLabels: {app: manual}}")
	failing := s.job("failing", "nginx:broken", "activeDeadlineSeconds: 1")

	for _, job := range []teamObject{ordinary, manual} {
		job.awaitReason(v1alpha1.ReasonFinished, b)
		job.awaitField(hub, `.status.conditions[?(@.type=="Complete")].status`, "True")
		job.assertIn(b)
	}
	ordinary.assertField(hub, ".status.completedIndexes", "0-2")
	ordinary.assertField(b, ".spec.template.metadata.labels.controller-uid", string(ordinary.get(b).GetUID()))
	s.assert(!strings.Contains(s.kubectl(b, "get", "job/ordinary", "-o", "yaml"), string(ordinary.get(hub).GetUID())), "the copy bears the hub's UID")
	manual.assertField(b, ".spec.selector", `{"matchLabels":{"app":"manual"}}`)

	failing.awaitReason(v1alpha1.ReasonFailed, b, "deadline")
	failing.awaitField(hub, `.status.conditions[?(@.type=="Failed")].reason`, "DeadlineExceeded")
}

func TestHubAcceptsTheStatusOfAJobThatIsSuspendedAndResumed(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allJobs, "clusterNames: [region-a]")
	job := s.job("import", "nginx:broken", "suspend: true")
	const suspended = `.status.conditions[?(@.type=="Suspended")].status`
	job.awaitField(hub, suspended, "True")
	for range 2 {
		job.edit(hub, "spec: {suspend: false}")
		job.awaitField(hub, ".status.active}{"+suspended, "1")
		job.edit(hub, "spec: {suspend: true}")
		job.awaitField(hub, ".status.active}{"+suspended, "True")
	}
}

func TestJobThatIsMadeAgainRunsAgain(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allJobs, "clusterNames: [region-a]")
	job := s.job("migrate", firstImage, "")
	job.awaitReason(v1alpha1.ReasonFinished)
	first := job.get(a).GetUID()

	s.kubectl(hub, "delete", "job/migrate")
	s.job("migrate", firstImage, "")
	job.awaitField(hub, ".status.succeeded", "1")
	s.assert(job.get(a).GetUID() != first, "the first run was taken for the second")
}

func TestSecretValuesAreShownNowhere(t *testing.T) {
	s := parallelTeam(t)
	values := []string{rand.String(24), rand.String(24), rand.String(24)}
	secret := func(s team, name, value, fields string) teamObject {
		return s.submit("v1", "Secret", name, "stringData: {password: %q}, %s", value, fields)
	}
	secret(s.in(a), "differing", values[2], "")
	secret(s.in(a), "refused", values[2], "immutable: true")
	staged, differing, refused := secret(s, "staged", values[0], ""), secret(s, "differing", values[0], ""), secret(s, "refused", values[0], "")
	s.policy("staged", staged.selector(), "clusterNames: [region-a, region-b], rollout: {stages: [{name: first, clusterNames: [region-a], soak: 1h}]}")
	s.policy("differing", differing.selector(), "clusterNames: [region-a], adopt: IfIdentical")
	s.policy("refused", refused.selector(), "clusterNames: [region-a], adopt: Always")
	differing.awaitReason(string(v1alpha1.CopyConflict), ".data.password")
	refused.awaitReason(string(v1alpha1.CopyRefused), "data")
	s.awaitEvent("refused", string(v1alpha1.CopyRefused), a)

	staged.awaitIn(a, b)
	staged.edit(a, "stringData: {password: %q}", values[2])
	s.awaitEvent("staged", "DriftRepaired", ".data.password")
	staged.edit(hub, "stringData: {password: %q}", values[1])
	staged.awaitField(a, ".data.password", base64.StdEncoding.EncodeToString([]byte(values[1])))
	staged.awaitReason(v1alpha1.ReasonRollingOut, "soaking")

	shown := fmt.Sprint(s.kubectl(hub, "get", "resourcebindings,propagationpolicies,events,controllerrevisions", "-o", "yaml"), fleet.manager.log())
	for i, value := range values {
		s.assert(!strings.Contains(shown, value) && !strings.Contains(shown, base64.StdEncoding.EncodeToString([]byte(value))), "value %d is shown", i)
	}
}
