package podstore

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// MaxName is the length of a merged name that may have been cut.
const MaxName = validation.DNS1123SubdomainMaxLength

// Name returns the merged name of a member's pod. No two collide, since a member's name has no dot.
func Name(cluster, pod string) string {
	name := cluster + "." + pod
	if len(name) < MaxName {
		return name
	}
	sum := sha256.Sum256([]byte(pod))
	digest := hex.EncodeToString(sum[:16])
	return name[:MaxName-len(digest)] + digest
}

// Origin returns the member that a merged name is from, and the pod's name there. That is empty if it was cut.
func Origin(name string) (cluster, pod string) {
	if cluster, pod, _ = strings.Cut(name, "."); len(name) >= MaxName {
		return cluster, ""
	}
	return cluster, pod
}

// Pod is a member's pod under its merged name. It is never changed.
type Pod struct {
	types.NamespacedName
	Cluster string
	Labels  labels.Set
	// Ready is false for a pod that is being deleted.
	Ready bool

	uid   types.UID
	phase corev1.PodPhase
	// data is the pod in protobuf, which is a fraction of its size as a struct.
	data    []byte
	version uint64
	hidden  bool
}

// Trim keeps of a pod what an autoscaler reads. That leaves out all that may be secret, such as commands and variables.
func Trim(cluster string, pod *corev1.Pod) Pod {
	kept := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: Name(cluster, pod.Name), UID: pod.UID, Labels: pod.Labels,
			Annotations:       map[string]string{v1alpha1.ClusterLabel: cluster, v1alpha1.PodNameAnnotation: pod.Name},
			CreationTimestamp: pod.CreationTimestamp, DeletionTimestamp: pod.DeletionTimestamp,
		},
		Spec:   corev1.PodSpec{InitContainers: trimContainers(pod.Spec.InitContainers), Containers: trimContainers(pod.Spec.Containers), Overhead: pod.Spec.Overhead},
		Status: corev1.PodStatus{Phase: pod.Status.Phase, StartTime: pod.Status.StartTime},
	}
	if pod.Spec.Resources != nil {
		kept.Spec.Resources = &corev1.ResourceRequirements{Requests: pod.Spec.Resources.Requests}
	}
	trimmed := Pod{
		NamespacedName: types.NamespacedName{Namespace: kept.Namespace, Name: kept.Name},
		Cluster:        cluster, Labels: pod.Labels, uid: pod.UID, phase: pod.Status.Phase,
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			kept.Status.Conditions = []corev1.PodCondition{{Type: c.Type, Status: c.Status, LastTransitionTime: c.LastTransitionTime}}
			trimmed.Ready = c.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
		}
	}
	trimmed.data, _ = kept.Marshal() // No field of a pod can fail to encode.
	return trimmed
}

func trimContainers(containers []corev1.Container) (trimmed []corev1.Container) {
	for _, c := range containers {
		trimmed = append(trimmed, corev1.Container{Name: c.Name, RestartPolicy: c.RestartPolicy, Resources: corev1.ResourceRequirements{Requests: c.Resources.Requests}})
	}
	return trimmed
}

// expand writes the pod into an empty one, as of a version.
func (p *Pod) expand(into *corev1.Pod, version uint64) *corev1.Pod {
	_ = into.Unmarshal(p.data) // Trim has encoded it.
	into.ResourceVersion = strconv.FormatUint(version, 10)
	return into
}

// Fields returns what the pod can be selected by, besides its labels.
func (p *Pod) Fields() fields.Set {
	return fields.Set{"metadata.namespace": p.Namespace, "metadata.name": p.Name, "status.phase": string(p.phase)}
}

// Query selects pods. Its zero value selects all.
type Query struct {
	Namespace string
	Labels    labels.Selector
	Fields    fields.Selector
}

// All reports whether the query selects every pod.
func (q Query) All() bool {
	return q.Namespace == "" && (q.Labels == nil || q.Labels.Empty()) && (q.Fields == nil || q.Fields.Empty())
}

// selects reports whether a pod, which may be nil, is shown and selected.
func (q Query) selects(p *Pod) bool {
	return p != nil && !p.hidden && (q.Namespace == "" || q.Namespace == p.Namespace) &&
		(q.Labels == nil || q.Labels.Matches(p.Labels)) && (q.Fields == nil || q.Fields.Empty() || q.Fields.Matches(p.Fields()))
}
