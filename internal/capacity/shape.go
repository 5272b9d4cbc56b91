package capacity

import (
	"encoding/json"
	"slices"
	"strconv"
	"unique"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Shape is what one replica needs, made ready for counting.
type Shape struct {
	load
	requirements v1alpha1.Requirements
	// pod has the resources of a replica as its member would create it. It is nil if they are not stated.
	pod           *corev1.Pod
	affinity      nodeaffinity.RequiredNodeAffinity
	outlook       outlook
	ignoresCordon bool
}

// An outlook is the same for all shapes that tell nodes apart in the same way, and zero for those that do not.
type outlook = unique.Handle[string]

// NewShape compiles requirements.
func NewShape(r v1alpha1.Requirements) *Shape {
	affinity := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: r.NodeAffinity}}
	s := &Shape{requirements: r, affinity: nodeaffinity.NewRequiredNodeAffinity(r.NodeSelector, affinity)}
	s.ignoresCordon = s.tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	if len(r.NodeSelector)+len(r.Tolerations)+len(r.AntiAffinity)+len(r.TopologySpread) > 0 || r.NodeAffinity != nil {
		text, _ := json.Marshal(v1alpha1.Requirements{ // It holds nothing that can fail.
			NodeSelector: r.NodeSelector, NodeAffinity: r.NodeAffinity, Tolerations: r.Tolerations,
			AntiAffinity: r.AntiAffinity, TopologySpread: r.TopologySpread,
		})
		s.outlook = unique.Make(string(text))
	}
	s.load = load{requests: podAmounts(r.Requests), ports: r.HostPorts, scope: Scope{r.QuotaScope, !asksForCompute(r.Requests)}}
	if r.Stated != nil {
		s.create(nil)
	}
	return s
}

// create works out the resources of the pod that a member with some LimitRanges would make.
func (s *Shape) create(ranges []LimitRange) {
	s.pod = podOf(s.requirements.Stated, ranges)
	s.weigh(s.pod)
}

// Requirements returns what the shape was compiled from.
func (s *Shape) Requirements() *v1alpha1.Requirements { return &s.requirements }

// Requests returns what one replica requests, with its pod slot and without any member's defaults.
func (s *Shape) Requests() corev1.ResourceList { return listOf(s.requests) }

// Exceeds reports whether a replica of this shape might not fit where one of the other does.
func (s *Shape) Exceeds(other *Shape) bool {
	if !covers(other.requests, s.requests) || s.outlook != other.outlook || !other.takes(s.ports) {
		return true
	}
	mine, theirs := s.requirements.Stated, other.requirements.Stated
	return mine != nil && theirs != nil && (!covers(other.limits, s.limits) || s.scope != other.scope ||
		mine.RuntimeClassName != theirs.RuntimeClassName ||
		statesLess(mine.Containers, theirs.Containers) || statesLess(mine.InitContainers, theirs.InitContainers))
}

// statesLess reports whether some containers may leave more to a member's defaults than others.
func statesLess(mine, theirs []v1alpha1.ContainerResources) bool {
	omits := func(list, of corev1.ResourceList) bool {
		for name := range of {
			if !has(list, name) {
				return true
			}
		}
		return false
	}
	for i, c := range mine {
		if i >= len(theirs) || omits(c.Requests, theirs[i].Requests) || omits(c.Limits, theirs[i].Limits) {
			return true
		}
	}
	return false
}

func (s *Shape) equal(other *Shape) bool {
	return s == other || equality.Semantic.DeepEqual(s.requirements, other.requirements)
}

// Price returns the hourly cost of one replica, or nil when none is declared.
func (s *Shape) Price(cost *v1alpha1.Cost) *float64 {
	if cost == nil {
		return nil
	}
	total := 0.0
	for _, a := range s.requests {
		price, err := strconv.ParseFloat(string(cost.Hourly[a.name]), 64)
		if err != nil {
			continue // The schema admits only numbers, so this resource has no price.
		}
		switch {
		case a.name == corev1.ResourceCPU:
			price /= 1000
		case inBytes(a.name):
			price /= 1 << 30
		}
		total += price * float64(a.value)
	}
	return &total
}

// Price returns the hourly cost of some pods, or nil when none is declared.
func Price(all []Pods, cost *v1alpha1.Cost) *float64 {
	if cost == nil {
		return nil
	}
	total := 0.0
	for _, pods := range all {
		total += float64(pods.Count) * *pods.Shape.Price(cost)
	}
	return &total
}

// admits reports whether kube-scheduler would consider the node, room and other pods aside.
func (s *Shape) admits(n *node) bool {
	return n.tier != closed && (n.tier != cordoned || s.ignoresCordon) && s.toleratesAll(n) && s.selects(n) && s.spreadsOver(n)
}

func (s *Shape) tolerates(taint corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(logr.Discard(), s.requirements.Tolerations, &taint, true)
}

func (s *Shape) toleratesAll(n *node) bool {
	return !slices.ContainsFunc(n.object.Spec.Taints, func(taint corev1.Taint) bool { return !s.tolerates(taint) })
}

func (s *Shape) selects(n *node) bool {
	matches, err := s.affinity.Match(n.object)
	return err == nil && matches
}

func (s *Shape) spreadsOver(n *node) bool {
	return !slices.ContainsFunc(s.requirements.TopologySpread, func(c v1alpha1.TopologySpread) bool {
		_, labelled := n.label(c.TopologyKey)
		return !labelled
	})
}

// keepsApart reports whether its replicas have a say in where the next may go.
func (s *Shape) keepsApart() bool {
	return len(s.ports)+len(s.requirements.AntiAffinity)+len(s.requirements.TopologySpread) > 0
}
