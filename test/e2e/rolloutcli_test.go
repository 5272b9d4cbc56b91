package e2e_test

import (
	"strings"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const canaryFirst = "clusterNames: [region-a, region-b], rollout: {stages: [{name: canary, regions: [us-west], soak: 2s}]}"

// rolloutCommand runs a verb of atoll rollout in the scene's namespace. Its output has single spaces.
func (s *scene) rolloutCommand(code int, args ...string) string {
	s.Helper()
	out := s.atoll(code, append(append([]string{"rollout"}, args...), "-n", s.namespace)...)
	return strings.Join(strings.Fields(out.stdout+out.stderr), " ")
}

func TestRolloutCommandsPauseFollowAndResume(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, "+canaryFirst)
	s.assertContains(s.rolloutCommand(0, "status", "gwl", "web"), "canary region-a stable 1/1 Ready 2s", "rolled out")
	s.assertContains(s.rolloutCommand(0, "resume", "gwl/web"), "neither paused nor halted")
	s.assertContains(s.rolloutCommand(0, "pause", "GlobalWorkload/web"), "web paused")
	s.assertContains(s.rolloutCommand(0, "pause", "globalworkloads.atoll.io/web"), "already paused")

	w.edit("image: " + secondImage)
	s.assertContains(s.rolloutCommand(3, "status", "gwl/web", "--watch=false"), "not rolled out yet")
	w.awaitReason(v1alpha1.ReasonRolloutPaused)
	s.assertContains(s.rolloutCommand(3, "status", "gwl/web", "--timeout", "1s"), "canary region-a stable", "(last) region-b stable", "RolloutPaused")

	s.assertContains(s.rolloutCommand(0, "resume", "gwl/web"), "web resumed")
	s.rolloutCommand(0, "status", "gwl/web")
	s.assert(imageOf(w.copyIn(a)) == secondImage && imageOf(w.copyIn(b)) == secondImage, "the command ended before the rollout")

	s.workload("plain", "clusterNames: [region-a]")
	s.assertContains(s.rolloutCommand(1, "pause", "gwl/plain"), "has no stages")
	s.assertContains(s.rolloutCommand(1, "status", "gwl/absent"), "the hub has no GlobalWorkload")
}

func TestRolloutStatusFailsOnAHaltAndFollowsTheRollback(t *testing.T) {
	s := parallelTeam(t)
	web := s.deployment("web", "replicas: 2", "")
	s.policy("staged", allDeployments, canaryFirst)
	s.rolloutCommand(0, "status", "deploy/web")

	const edit = "spec: {progressDeadlineSeconds: %d, template: {spec: {containers: [{name: main, image: %q}]}}}"
	web.edit(hub, edit, 1, "nginx:broken")
	s.assertContains(s.rolloutCommand(3, "status", "deploy/web"), "canary region-a new", "(last) region-b stable", "RolloutHalted")
	s.assertContains(s.rolloutCommand(0, "resume", "deployment", "web"), "web resumed")
	token := web.get(hub).GetAnnotations()[v1alpha1.RolloutResumedAnnotation]
	web.awaitBinding("has been resumed", func(binding *v1alpha1.ResourceBinding) error {
		return expect(token != "" && binding.Spec.Rollout.Resumed == token, "its rollout is %+v", binding.Spec.Rollout)
	})
	s.assertContains(s.rolloutCommand(3, "status", "deploy/web"), "RolloutHalted")

	web.edit(hub, edit, 600, firstImage)
	s.rolloutCommand(0, "status", "deploy/web")
	web.assertField(a, ".spec.template.spec.containers[0].image", firstImage)
}
