package sandbox

import (
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The names of the parts of a sandbox that are not members.
const (
	Hub        = "hub"
	Manager    = "manager"
	Prometheus = "prometheus"
	Dashboard  = "dashboard"
)

// MaxMembers is the most members that a sandbox can have.
const MaxMembers = 100

// Options describe a sandbox.
type Options struct {
	// Dir is the sandbox's folder. It is created if need be, and may hold other files.
	Dir string
	// Programs is a folder that holds the Kubernetes programs. By default they
	// are found as programs.Locate describes.
	Programs string
	// Atoll is the atoll binary that runs the manager. If it is empty, only the
	// clusters run: nothing is installed or joined, and there is no manager.
	Atoll string
	// Members are the member clusters. With none, there is only a hub.
	Members []Member
	// Bare reduces each member to an API server with Node objects, and the
	// controller that issues tokens. Nothing there makes or runs pods.
	Bare bool
	// NoMetrics leaves out metrics-server and the fleet's HPA controller.
	NoMetrics bool
	// Prometheus adds one that scrapes all members, and points their registrations at it.
	// Its program is found as programs.LocatePrometheus describes.
	Prometheus bool
	// Dashboard also runs `atoll dashboard`, as the hub's administrator. It needs Atoll.
	Dashboard bool
	// Confined gives the manager only the rights on the hub that deploy/ grants it.
	// Otherwise it is an administrator, whom the hub's flow control never holds back.
	Confined bool
	// Audit records what Atoll writes, for Sandbox.Writes.
	Audit bool
	// Detach lets the sandbox outlive this process.
	Detach bool
	// ServerEnv are variables for Kubernetes' programs, which inherit none.
	ServerEnv []string
	// HubArgs are further arguments for the hub's API server.
	HubArgs []string
	// ManagerArgs are further arguments for `atoll manager`.
	ManagerArgs []string
	// Progress, if set, is told of each step.
	Progress io.Writer
}

// A Member describes a member cluster.
type Member struct {
	Name   string `json:"name"`
	Region string `json:"region"`
	// Nodes is the number of nodes. They are named NAME-node-1, NAME-node-2 and so on.
	Nodes int `json:"nodes"`
	// Allocatable is the room on each node.
	Allocatable corev1.ResourceList `json:"allocatable"`
	// Tunnel has it join through an agent, which is the part that Agent names.
	Tunnel bool `json:"tunnel,omitempty"`
	// Kwok is further configuration for kwok, in YAML, such as a ClusterExec.
	Kwok string `json:"kwok,omitempty"`
}

// DefaultMembers returns n members, from region-a on, each with three nodes of
// 8 CPUs and 32 GiB. The first eight are in regions of their own; later ones share those.
func DefaultMembers(n int) []Member {
	regions := []string{"us-west", "us-east", "eu-central", "eu-west", "ap-south", "ap-northeast", "sa-east", "af-south"}
	var members []Member
	for i := range n {
		members = append(members, Member{
			Name:   "region-" + letters(i),
			Region: regions[i%len(regions)],
			Nodes:  3,
			Allocatable: corev1.ResourceList{
				corev1.ResourceCPU:    resource.MustParse("8"),
				corev1.ResourceMemory: resource.MustParse("32Gi"),
				corev1.ResourcePods:   resource.MustParse(podsPerNode),
			},
		})
	}
	return members
}

// letters counts a, b, ... z, aa, ab, from zero.
func letters(i int) string {
	last := string(rune('a' + i%26))
	if i < 26 {
		return last
	}
	return letters(i/26-1) + last
}

func (o Options) validate() error {
	if o.Dir == "" {
		return errors.New("a sandbox needs a folder")
	}
	if len(o.Members) > MaxMembers {
		return fmt.Errorf("a sandbox has at most %d members, not %d", MaxMembers, len(o.Members))
	}
	if o.Prometheus && o.Bare {
		return errors.New("bare members run no pods for Prometheus to scrape")
	}
	if o.Dashboard && o.Atoll == "" {
		return errors.New("a dashboard needs the atoll binary")
	}
	taken := sets.New(Hub, Manager)
	if o.Dashboard {
		taken.Insert(Dashboard)
	}
	if o.Prometheus {
		taken.Insert(Prometheus)
	}
	for _, m := range o.Members {
		switch problems := validation.IsDNS1123Label(m.Name); {
		case len(problems) > 0:
			return fmt.Errorf("member name %q: %s", m.Name, strings.Join(problems, "; "))
		case taken.HasAny(m.Name, Agent(m.Name)):
			return fmt.Errorf("member name %q is taken", m.Name)
		case m.Nodes < 0:
			return fmt.Errorf("member %s cannot have %d nodes", m.Name, m.Nodes)
		}
		taken.Insert(m.Name, Agent(m.Name))
	}
	return nil
}
