package e2e_test

import (
	"strings"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// tunnelled is the member that the hub does not dial, unless a test asks for that.
const tunnelled = a

// agent is its agent's name among the sandbox's parts.
var agent = sandbox.Agent(tunnelled)

// joinByTunnel installs the agent or gives it a new token, and plays the kubelet that would run it.
func (s *scene) joinByTunnel() {
	s.Helper()
	start := len(fleet.manager.log())
	s.runJoin(tunnelled, "--tunnel", "--agent-image", sandbox.AgentImage)
	s.must(fleet.Start(s.ctx, agent))
	s.awaitTunnel(start)
	s.awaitHealth(tunnelled, v1alpha1.ReasonHealthy)
}

// awaitTunnel waits until the manager has let an agent in since it had logged so many lines.
func (s *scene) awaitTunnel(start int) {
	s.Helper()
	s.eventually("the agent has attached", func() error { return contains(strings.Join(fleet.manager.log()[start:], ""), "Tunnel is open") })
}

// dialDirectly has the hub hold a member's credentials, until the test ends.
func (s *scene) dialDirectly(member string) {
	s.Helper()
	if s.registration(member).Spec.Tunnel == nil {
		return
	}
	s.Cleanup(s.joinByTunnel)
	s.runJoin(member, "--tunnel=false")
	s.must(fleet.Stop(s.ctx, agent))
	s.awaitHealth(member, v1alpha1.ReasonHealthy)
}
