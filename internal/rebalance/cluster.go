package rebalance

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
)

// Cluster is all that is known of one member at one moment.
type Cluster struct {
	Name  string
	Now   time.Time
	Nodes []capacity.Vacancy
	// Workloads are in the order of Compare.
	Workloads []*Workload
	// Relocate returns where the placement planner would put some of a movable workload's replicas
	// if they had to leave, within quotas and budgets. It returns nil unless all of them could.
	Relocate func(w *Workload, replicas int32) map[string]int32
}

// Find returns a workload, or nil.
func (c *Cluster) Find(ref v1alpha1.WorkloadReference) *Workload {
	at, found := slices.BinarySearchFunc(c.Workloads, ref, func(w *Workload, ref v1alpha1.WorkloadReference) int { return Compare(w.WorkloadReference, ref) })
	if !found {
		return nil
	}
	return c.Workloads[at]
}

// Compare orders workloads by namespace, name and kind.
func Compare(a, b v1alpha1.WorkloadReference) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// Workload is a Deployment or a StatefulSet.
type Workload struct {
	v1alpha1.WorkloadReference
	UID types.UID
	// Source is set if Atoll placed it, and Movable if its replicas may then go to other members.
	Source  *v1alpha1.ObjectReference
	Movable bool
	// Policy is nil if none selects it.
	Policy   *Policy
	Priority int32

	// Excluded is why nothing may be done to it, and Barred why no new plan may name it.
	Excluded, Barred Reason
	// Unsettled says how it is on the way to another state, if it is.
	Unsettled string
	// Changed is when its requests were last moved, and Received when they were last raised.
	Changed, Received time.Time

	Replicas int32
	// Pods are those that have nodes.
	Pods []Pod
	// Unschedulable counts the replicas that there is no room for, the first of them since UnschedulableSince.
	Unschedulable      int32
	UnschedulableSince time.Time
	// Unready is set if some of its pods are.
	Unready bool
	// Failure is the latest OOM kill or crash of a container.
	Failure Failure

	PodResources
	// Shape is that of its template.
	Shape   *capacity.Shape
	InPlace bool
	Update  Update

	Autoscaler *Autoscaler
	// Usage is nil if it is unknown.
	Usage      *Usage
	Ranges     []corev1.LimitRangeItem
	Allowances []Allowance
}

// Pod is one replica.
type Pod struct{ Name, Node string }

// Failure is a container's bad end. The zero value is none.
type Failure struct {
	// What is the words for it.
	What string
	Time time.Time
}

// PodResources is what each of a workload's pods asks for.
type PodResources struct {
	// Containers are those that run for as long as the pod: sidecars and injected ones too.
	Containers []Container
	// Footprint is what the pod takes of its node.
	Footprint Amounts
	// Startup is the most that an init container and the sidecars before it ask for.
	Startup Amounts
	// PodLevel marks the resources that are set for the pod as a whole.
	PodLevel   [resources]bool
	Guaranteed bool
}

// Container is one of a pod's.
type Container struct {
	Name string
	// Position is its index in the template, counting init containers first.
	Position int32
	// Request and Limit are zero where there is none.
	Request, Limit Amounts
	// Declared is the request before any adjustment. It is zero if the template gives none, and the request cannot then be changed.
	Declared Amounts
}

func (p *PodResources) requested(r Resource) (sum int64) {
	for _, c := range p.Containers {
		sum += c.Request[r]
	}
	return sum
}

func (p *PodResources) limited(r Resource) (sum int64) {
	for _, c := range p.Containers {
		sum += c.Limit[r]
	}
	return sum
}

// Update is how a workload replaces its pods.
type Update int

const (
	// Surge starts a new pod before an old one goes.
	Surge Update = iota
	// Replace may end an old pod first.
	Replace
	// ReplaceOnNode does so too, and the new pod may be tied to its node.
	ReplaceOnNode
	// NoRollingUpdate ends all pods at once, or none until someone deletes them.
	NoRollingUpdate
)

// Autoscaler is a workload's HPA, in the member or on the hub.
type Autoscaler struct {
	// AtMaxSince is since when it has wanted more than its maximum, or zero.
	AtMaxSince time.Time
	// Pressed is set while it is adding replicas, or sees usage above a target.
	Pressed bool
	// Targets are those on utilization. The others do not depend on requests.
	Targets []Target
}

// Target is the share of its request that an autoscaler keeps a resource's usage at.
type Target struct {
	Resource Resource
	// Container is empty for the whole pod.
	Container string
	Percent   int32
}

func (w *Workload) targets(r Resource) (targets []Target) {
	if w.Autoscaler != nil {
		for _, t := range w.Autoscaler.Targets {
			if t.Resource == r && t.Percent > 0 {
				targets = append(targets, t)
			}
		}
	}
	return targets
}

func (t Target) covers(c Container) bool { return t.Container == "" || t.Container == c.Name }

// Allowance is what is left of a quota or a budget that a workload counts towards.
type Allowance struct {
	// Name tells it from the others of its namespace, such as "requests.cpu of ResourceQuota team".
	Name string
	Left float64
	// Per is what one more unit of each resource takes of it, in one pod.
	Per [resources]float64
	// OfLimits is set if that is so only where the limit moves too.
	OfLimits bool
	// Surge is what an extra pod takes of it during a rollout.
	Surge float64
}

func (w *Workload) series(c Container, r Resource) Series {
	if w.Usage == nil {
		return Series{}
	}
	return w.Usage.Containers[c.Name].Series[r]
}

// Method returns how its requests would be changed.
func (w *Workload) Method() v1alpha1.ResizeMethod {
	if w.InPlace {
		return v1alpha1.ResizeInPlace
	}
	return v1alpha1.ResizeByRollout
}
