package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

// AgentImage fills the agent's Deployment. kwok pulls no image, so the sandbox
// runs what that Deployment describes as a process.
const AgentImage = "localhost/atoll:sandbox"

const (
	agentKubeconfig = "member.config"
	// agentHealthPort is free in a member's block, since only the hub has a manager.
	agentHealthPort = managerHealthPort
	// agentTokenLife outlasts any sandbox, since no kubelet renews the token.
	agentTokenLife = 365 * 24 * time.Hour
)

// Agent returns the name of the part of a sandbox that is a member's agent.
func Agent(member string) string { return member + "-agent" }

// agentOf returns the member whose agent name is, if it is one.
func (s *Sandbox) agentOf(name string) (member string, ok bool) {
	i := slices.IndexFunc(s.record.Members, func(m Member) bool { return Agent(m.Name) == name })
	if i < 0 || !s.record.HasManager {
		return "", false
	}
	return s.record.Members[i].Name, true
}

// agentNames lists the agents that the sandbox began with, or has started since.
func (s *Sandbox) agentNames() (names []string) {
	for _, m := range s.record.Members {
		if s.record.HasManager && (m.Tunnel || exists(s.folder.state(Agent(m.Name)))) {
			names = append(names, Agent(m.Name))
		}
	}
	return names
}

// addAgent makes a part of the agent that a later join has installed, if name is such a one.
func (s *Sandbox) addAgent(ctx context.Context, name string) error {
	member, ok := s.agentOf(name)
	if !ok || !s.up() || slices.Contains(s.agentNames(), name) {
		return nil
	}
	if _, err := s.agentPod(ctx, member); err != nil {
		return err
	}
	return os.MkdirAll(s.folder.state(name), 0o700)
}

func (s *Sandbox) startAgents(ctx context.Context) error {
	for _, m := range s.record.Members {
		if m.Tunnel {
			if err := s.startAgent(ctx, m.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// startAgent runs a member's agent, unless it runs, with its pod's arguments and ServiceAccount.
func (s *Sandbox) startAgent(ctx context.Context, member string) error {
	name, health := Agent(member), s.cluster(member).ports.address(agentHealthPort)
	agent, kubeconfig := s.front(name), s.folder.state(name, agentKubeconfig)
	if !agent.Running() {
		pod, err := s.agentPod(ctx, member)
		if err != nil {
			return err
		}
		if err := s.cluster(member).writeTokenKubeconfig(ctx, pod.ServiceAccountName, kubeconfig); err != nil {
			return fmt.Errorf("give %s its ServiceAccount: %w", name, err)
		}
		err = agent.Start(process.Command{
			Path:     s.folder.path("bin", atollProgram),
			Args:     append(pod.Containers[0].Args, "--member-kubeconfig", kubeconfig, "--health-probe-bind-address", health),
			Dir:      s.folder.state(name),
			Env:      []string{"HOME=" + s.folder.state(name)},
			Lifeline: s.lifeline(),
		})
		if err != nil {
			return fmt.Errorf("start %s: %w", name, err)
		}
	}
	return await(ctx, name, agent, answers(new(http.Client), s.agentHealthURL(member)))
}

func (s *Sandbox) agentHealthURL(member string) string {
	return "http://" + s.cluster(member).ports.address(agentHealthPort) + "/healthz"
}

// agentPod returns the pod that joining has asked a member to run.
func (s *Sandbox) agentPod(ctx context.Context, member string) (*corev1.PodSpec, error) {
	for _, name := range []string{Hub, member} {
		if state := s.state(name); state != Running {
			return nil, fmt.Errorf("starting an agent needs %s, which is %s", name, state)
		}
	}
	hub, hubErr := s.cluster(Hub).client()
	own, ownErr := s.cluster(member).client()
	if err := errors.Join(hubErr, ownErr); err != nil {
		return nil, err
	}
	system, err := hub.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("identify the hub: %w", err)
	}
	deployment, err := own.AppsV1().Deployments(v1alpha1.SystemNamespace).Get(ctx, enroll.AgentName(string(system.UID)), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s has no agent: install one with `atoll join %[1]s --tunnel`", member)
	} else if err != nil {
		return nil, fmt.Errorf("read the agent's Deployment in %s: %w", member, err)
	}
	return &deployment.Spec.Template.Spec, nil
}

// writeTokenKubeconfig writes what a kubelet would mount for a ServiceAccount of the system namespace.
func (c cluster) writeTokenKubeconfig(ctx context.Context, account, path string) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(agentTokenLife.Seconds()))}}
	if request, err = client.CoreV1().ServiceAccounts(v1alpha1.SystemNamespace).CreateToken(ctx, account, request, metav1.CreateOptions{}); err != nil {
		return err
	}
	config, err := clientcmd.LoadFromFile(c.file(systemKubeconfig))
	if err != nil {
		return err
	}
	config.AuthInfos[c.name] = &clientcmdapi.AuthInfo{Token: request.Status.Token}
	return clientcmd.WriteToFile(*config, path)
}
