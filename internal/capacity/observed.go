package capacity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Owner is the workload object in a member that pods belong to.
type Owner struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Pod is what the ledger keeps of a pod that has not finished.
type Pod struct {
	load
	key   types.NamespacedName
	uid   types.UID
	owner Owner
	// node is empty until it is bound.
	node        string
	stuck       *Unschedulable
	terminating bool
	// goneBy is when a terminating pod's grace ends.
	goneBy time.Time

	// These are set while it is in a table.
	on        *node
	footprint footprint
}

// Unschedulable is kube-scheduler's finding that a pod fits on no node.
type Unschedulable struct {
	Since   metav1.Time `json:"since"`
	Message string      `json:"message,omitempty"`
}

func unschedulable(pod *corev1.Pod) *Unschedulable {
	for _, c := range pod.Status.Conditions {
		if pod.Spec.NodeName == "" && c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable {
			return &Unschedulable{c.LastTransitionTime, c.Message}
		}
	}
	return nil
}

// TrimPod reduces an unfinished pod to what the ledger keeps.
func TrimPod(pod *corev1.Pod) Pod {
	p := Pod{
		load:        load{ports: hostPortsOf(&pod.Spec), scope: Scope{QuotaScope: quotaScopeOf(&pod.Spec)}},
		key:         types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name},
		uid:         pod.UID,
		owner:       OwnerOf(pod),
		node:        pod.Spec.NodeName,
		stuck:       unschedulable(pod),
		terminating: pod.DeletionTimestamp != nil,
		goneBy:      cmp.Or(pod.DeletionTimestamp, &metav1.Time{}).Time,
	}
	p.weigh(pod)
	return p
}

// OwnerOf returns the workload of a pod. It reads a Deployment's name off its ReplicaSet's, which spares a cache
// of ReplicaSets and any label of ours on users' pods.
func OwnerOf(pod *corev1.Pod) Owner {
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return Owner{"Pod", pod.Namespace, pod.Name}
	}
	if hash := pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]; hash != "" && controller.Kind == "ReplicaSet" {
		return Owner{"Deployment", pod.Namespace, strings.TrimSuffix(controller.Name, "-"+hash)}
	}
	return Owner{controller.Kind, pod.Namespace, controller.Name}
}

// Node is what the ledger keeps of a node.
type Node struct {
	// object has the name, the labels and the taints that repel pods.
	object      *corev1.Node
	allocatable []amount
	tier        tier
}

// equal compares two states of one node. Either may be the zero Node.
func (n Node) equal(other Node) bool {
	if n.tier != other.tier || !slices.Equal(n.allocatable, other.allocatable) {
		return false
	}
	if n.object == nil || other.object == nil {
		return n.object == other.object
	}
	return maps.Equal(n.object.Labels, other.object.Labels) && n.object.Spec.Unschedulable == other.object.Spec.Unschedulable &&
		slices.EqualFunc(n.object.Spec.Taints, other.object.Spec.Taints, func(a, b corev1.Taint) bool { return a.MatchTaint(&b) && a.Value == b.Value })
}

// TrimNode reduces a node to what the ledger keeps.
func TrimNode(n *corev1.Node) Node {
	ready := slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
	return NodeRecord{n.Name, n.Labels, n.Spec.Taints, n.Status.Allocatable, !ready, n.Spec.Unschedulable}.node()
}

func (r NodeRecord) node() Node {
	taints := slices.DeleteFunc(slices.Clone(r.Taints), func(t corev1.Taint) bool {
		return t.Effect == corev1.TaintEffectPreferNoSchedule
	})
	n := Node{
		object:      &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: r.Name, Labels: r.Labels}, Spec: corev1.NodeSpec{Taints: taints, Unschedulable: r.Cordoned}},
		allocatable: amounts(r.Allocatable),
		tier:        open,
	}
	if r.NotReady {
		n.tier = closed
	} else if r.Cordoned {
		n.tier = cordoned
	}
	return n
}
