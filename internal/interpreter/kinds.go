package interpreter

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/internal/interpreter/script"
)

// Custom is what the hub's CRD and the scripts say of a kind.
type Custom struct {
	// Scale is the CRD's scale subresource, if it has one.
	Scale *apiextensionsv1.CustomResourceSubresourceScale
	// HasStatus is set if the CRD has a status subresource.
	HasStatus bool
	// InlineStatus is set if there is a CRD and it has none, so that status is a field like any other.
	InlineStatus bool
	// Scripts are in order of precedence. Each operation is taken from the first
	// set that has it, and else from what is known of the kind without scripts.
	Scripts []*script.Set
}

// AggregatesInline reports whether the fleet's status is written to the object
// itself. It takes a script to ask for that, since the field may be the user's.
func (c Custom) AggregatesInline() bool {
	return c.InlineStatus && slices.ContainsFunc(c.Scripts, func(set *script.Set) bool { return set.Has(script.AggregateStatus) })
}

// For returns the interpreter of a kind. There is one for every kind.
func For(kind schema.GroupVersionKind, custom Custom) Interpreter {
	known, builtIn := builtIns[kind.GroupKind()]
	if !builtIn {
		known = generic{scale: custom.Scale, hasStatus: custom.HasStatus}
	}
	if len(custom.Scripts) == 0 {
		return known
	}
	return newScripted(known, custom)
}

var builtIns = map[schema.GroupKind]Interpreter{
	{Group: appsv1.GroupName, Kind: "DaemonSet"}:                         daemonSet{},
	{Group: appsv1.GroupName, Kind: "Deployment"}:                        deployment{},
	{Group: appsv1.GroupName, Kind: "ReplicaSet"}:                        replicaSet{},
	{Group: appsv1.GroupName, Kind: "StatefulSet"}:                       statefulSet{},
	{Group: apiextensionsv1.GroupName, Kind: "CustomResourceDefinition"}: definition{},
	{Group: autoscalingv2.GroupName, Kind: "HorizontalPodAutoscaler"}:    autoscaler{},
	{Group: batchv1.GroupName, Kind: "CronJob"}:                          cronJob{},
	{Group: batchv1.GroupName, Kind: "Job"}:                              job{},
	{Group: corev1.GroupName, Kind: "ConfigMap"}:                         plain{},
	{Group: corev1.GroupName, Kind: "Namespace"}:                         namespace{},
	{Group: corev1.GroupName, Kind: "PersistentVolume"}:                  volume{},
	{Group: corev1.GroupName, Kind: "PersistentVolumeClaim"}:             claim{},
	{Group: corev1.GroupName, Kind: "Pod"}:                               pod{},
	{Group: corev1.GroupName, Kind: "ReplicationController"}:             replicaSet{},
	{Group: corev1.GroupName, Kind: "Secret"}:                            secret{},
	{Group: corev1.GroupName, Kind: "Service"}:                           service{},
	{Group: corev1.GroupName, Kind: "ServiceAccount"}:                    serviceAccount{},
	{Group: networkingv1.GroupName, Kind: "Ingress"}:                     ingress{},
	{Group: policyv1.GroupName, Kind: "PodDisruptionBudget"}:             disruptionBudget{},
	{Group: rbacv1.GroupName, Kind: "ClusterRole"}:                       clusterRole{},
}

// inert lists kinds by group. Webhook configurations, admission policies and
// APIServices are not among them: each changes how the hub's own API answers.
var inert = map[string][]string{
	corev1.GroupName:          {"ConfigMap", "LimitRange", "Namespace", "PodTemplate", "ResourceQuota", "Secret", "Service", "ServiceAccount"},
	apiextensionsv1.GroupName: {"CustomResourceDefinition"},
	networkingv1.GroupName:    {"IngressClass", "NetworkPolicy"},
	policyv1.GroupName:        {"PodDisruptionBudget"},
	rbacv1.GroupName:          {"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"},
	"node.k8s.io":             {"RuntimeClass"},
	"scheduling.k8s.io":       {"PriorityClass"},
	"storage.k8s.io":          {"StorageClass", "VolumeAttributesClass"},
}

var protected = map[string][]string{
	corev1.GroupName:          {"Namespace", "PersistentVolume", "PersistentVolumeClaim"},
	apiextensionsv1.GroupName: {"CustomResourceDefinition"},
}

// Inert reports whether a kind is built in and does nothing by itself, so that
// a hub with workload controllers can hold it without running anything.
func Inert(kind schema.GroupKind) bool { return slices.Contains(inert[kind.Group], kind.Kind) }

// Protected reports whether deleting an object of a kind destroys other objects or data.
func Protected(kind schema.GroupKind) bool { return slices.Contains(protected[kind.Group], kind.Kind) }
