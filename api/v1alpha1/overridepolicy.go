package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The kinds of override policy, as a PolicyReference names them.
const (
	OverridePolicyKind        = "OverridePolicy"
	ClusterOverridePolicyKind = "ClusterOverridePolicy"
)

// OverridePolicy makes the copies of objects in its own namespace differ from
// cluster to cluster. It cannot touch RBAC or quota.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=op,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name="Matched",type=integer,JSONPath=`.status.matchedCount`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.spec.resourceSelectors.all(s, !has(s.__namespace__))",message="a namespaced policy selects only in its own namespace: leave namespace out",fieldPath=".spec.resourceSelectors"
// +kubebuilder:validation:XValidation:rule="!self.spec.resourceSelectors.exists(s, s.apiVersion.startsWith('rbac.authorization.k8s.io/') || (s.apiVersion == 'v1' && s.kind in ['ResourceQuota', 'LimitRange']) || (s.apiVersion.startsWith('atoll.io/') && s.kind == 'FleetQuota'))",message="only a ClusterOverridePolicy may select RBAC kinds, ResourceQuota, LimitRange or FleetQuota",fieldPath=".spec.resourceSelectors"
type OverridePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec OverridePolicySpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status OverridePolicyStatus `json:"status,omitzero"`
}

// ClusterOverridePolicy overrides cluster-scoped objects, and objects in any namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=cop,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name="Matched",type=integer,JSONPath=`.status.matchedCount`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterOverridePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec OverridePolicySpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status OverridePolicyStatus `json:"status,omitzero"`
}

// OverridePolicySpec is which objects to change, in which clusters, and how.
type OverridePolicySpec struct {
	// ResourceSelectors select objects. An object needs to match only one. A
	// GlobalWorkload is selected as itself or as the Deployment that it becomes.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	ResourceSelectors []ResourceSelector `json:"resourceSelectors"`

	// Priority orders the policies that select an object. The higher applies
	// later, and so has the last word. Among equals, cluster-wide policies go
	// first; then those that select by kind, by labels and by name; then by name.
	// +optional
	Priority int32 `json:"priority,omitempty"`

	// Rules apply in order, each in the clusters that it matches.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +listType=atomic
	Rules []OverrideRule `json:"rules"`
}

// OverrideRule is some changes, and the clusters that get them: all, if it names none.
type OverrideRule struct {
	ClusterMatch `json:",inline"`
	Overriders   `json:",inline"`
}

// Overriders are changes to an object. They apply in the order of these fields.
// Their values may hold the variables `${cluster.name}`, `${cluster.region}` and
// `${cluster.labels.KEY}`; `$${cluster.name}` is that text itself.
type Overriders struct {
	// Images change parts of image references.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Images []ImageOverride `json:"images,omitempty"`

	// Env sets and removes containers' environment variables.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Env []EnvOverride `json:"env,omitempty"`

	// Command changes containers' commands.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Command []ListOverride `json:"command,omitempty"`

	// Args changes containers' arguments.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Args []ListOverride `json:"args,omitempty"`

	// Labels changes the object's own labels, not those of its pods.
	// +optional
	Labels *MetadataOverride `json:"labels,omitempty"`

	// Annotations changes the object's own annotations, not those of its pods.
	// +optional
	Annotations *MetadataOverride `json:"annotations,omitempty"`

	// MergePatch is a JSON merge patch (RFC 7386): maps are merged, and a list is replaced whole.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	MergePatch *runtime.RawExtension `json:"mergePatch,omitempty"`

	// JSONPatch is a JSON patch (RFC 6902).
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	JSONPatch []PatchOperation `json:"jsonPatch,omitempty"`
}

// ImageOverride replaces the parts of an image reference that it sets.
//
// +kubebuilder:validation:XValidation:rule="has(self.registry) || has(self.repository) || has(self.tag) || has(self.digest)",message="set registry, repository, tag or digest"
// +kubebuilder:validation:XValidation:rule="!has(self.container) || !has(self.path)",message="set container or path, not both",fieldPath=".path",reason=FieldValueForbidden
type ImageOverride struct {
	// Container names a container or init container. Unset means all.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Container string `json:"container,omitempty"`
	// Path is a JSON pointer to one image reference, for a kind that keeps it outside a pod spec.
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('/metadata/') && !self.startsWith('/status/') && !(self in ['/apiVersion', '/kind', '/metadata', '/status'])",message="an image cannot be in apiVersion, kind, metadata or status"
	// +optional
	Path JSONPointer `json:"path,omitempty"`
	// Registry is the host, and may go on with a path. Empty removes it.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Registry *string `json:"registry,omitempty"`
	// Repository is the path between the registry and the tag.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Repository string `json:"repository,omitempty"`
	// Tag also drops the image's digest, which would outrank it. Empty removes the tag.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Tag *string `json:"tag,omitempty"`
	// Digest pins the image, as sha256:HEX. Empty removes it.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Digest *string `json:"digest,omitempty"`
}

// EnvOverride sets an environment variable, in its place or else at the end, or removes it.
//
// +kubebuilder:validation:XValidation:rule="[has(self.value), has(self.valueFrom), has(self.remove) && self.remove].exists_one(set, set)",message="set exactly one of value, valueFrom and remove"
type EnvOverride struct {
	// Container names a container or init container. Unset means all.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Container string `json:"container,omitempty"`
	// Name is the variable's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[ -<>-~]+$`
	Name string `json:"name"`
	// Value is its value.
	// +optional
	Value *string `json:"value,omitempty"`
	// ValueFrom is where its value comes from, as in a pod.
	// +optional
	ValueFrom *corev1.EnvVarSource `json:"valueFrom,omitempty"`
	// Remove removes it.
	// +optional
	Remove bool `json:"remove,omitempty"`
}

// ListOverride changes a command or its arguments: set, then remove, then append.
//
// +kubebuilder:validation:XValidation:rule="has(self.set) || has(self.remove) || has(self.append)",message="give set, remove or append"
type ListOverride struct {
	// Container names a container or init container. Unset means all.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Container string `json:"container,omitempty"`
	// Set replaces the list. An empty one clears it.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Set []string `json:"set,omitzero"`
	// Remove takes out every item that equals one of these.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Remove []string `json:"remove,omitempty"`
	// Append adds items at the end.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Append []string `json:"append,omitempty"`
}

// MetadataOverride changes labels or annotations: remove, then set.
type MetadataOverride struct {
	// Set adds or replaces entries.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('atoll.io/'))",message="keys under atoll.io/ are Atoll's own"
	// +optional
	Set map[string]string `json:"set,omitempty"`
	// Remove lists the keys to take out, if they are there.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('atoll.io/'))",message="keys under atoll.io/ are Atoll's own"
	// +listType=set
	// +optional
	Remove []string `json:"remove,omitempty"`
}

// JSONPointer is a path below an object's root (RFC 6901), in which ~1 stands for / and ~0 for ~.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:Pattern=`^(/([^/~]|~[01])+)+$`
type JSONPointer = string

// PatchOp is what one step of a JSON patch does.
// +kubebuilder:validation:Enum=add;remove;replace;move;copy;test
type PatchOp string

// The values of PatchOp.
const (
	PatchAdd     PatchOp = "add"
	PatchRemove  PatchOp = "remove"
	PatchReplace PatchOp = "replace"
	PatchMove    PatchOp = "move"
	PatchCopy    PatchOp = "copy"
	PatchTest    PatchOp = "test"
)

// PatchOperation is one step of a JSON patch.
//
// +kubebuilder:validation:XValidation:rule="has(self.from) == (self.op in ['move', 'copy'])",message="move and copy need from, and the others take none",fieldPath=".from"
// +kubebuilder:validation:XValidation:rule="self.op == 'test' || !(self.path in ['/apiVersion', '/kind', '/metadata', '/status'] || ['/apiVersion/', '/kind/', '/metadata/', '/status/'].exists(p, self.path.startsWith(p))) || ['/metadata/labels/', '/metadata/annotations/'].exists(p, self.path.startsWith(p))",message="an override cannot change apiVersion, kind, status or metadata, other than single labels and annotations",fieldPath=".path",reason=FieldValueForbidden
// +kubebuilder:validation:XValidation:rule="self.op != 'move' || !has(self.from) || !(self.from in ['/apiVersion', '/kind', '/metadata', '/status'] || ['/apiVersion/', '/kind/', '/metadata/', '/status/'].exists(p, self.from.startsWith(p))) || ['/metadata/labels/', '/metadata/annotations/'].exists(p, self.from.startsWith(p))",message="an override cannot change apiVersion, kind, status or metadata, other than single labels and annotations",fieldPath=".from",reason=FieldValueForbidden
// +kubebuilder:validation:XValidation:rule="self.op == 'test' || !(self.path.startsWith('/metadata/labels/atoll.io~1') || self.path.startsWith('/metadata/annotations/atoll.io~1'))",message="keys under atoll.io/ are Atoll's own",fieldPath=".path",reason=FieldValueForbidden
// +kubebuilder:validation:XValidation:rule="self.op != 'move' || !has(self.from) || !(self.from.startsWith('/metadata/labels/atoll.io~1') || self.from.startsWith('/metadata/annotations/atoll.io~1'))",message="keys under atoll.io/ are Atoll's own",fieldPath=".from",reason=FieldValueForbidden
type PatchOperation struct {
	// Op is add, remove, replace, move, copy or test.
	Op PatchOp `json:"op"`
	// Path is where it acts.
	Path JSONPointer `json:"path"`
	// From is what move and copy take.
	// +optional
	From JSONPointer `json:"from,omitempty"`
	// Value is for add, replace and test: any JSON but null.
	// +optional
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
}

// OverridePolicyStatus is what an override policy has matched.
type OverridePolicyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// MatchedCount counts the placed objects that the policy selects.
	// +optional
	MatchedCount int32 `json:"matchedCount"`

	// Conditions are Ready, Reconciling and Stalled. They are about the policy:
	// a rule that fails on an object shows on that object's binding.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// OverridePolicyList is a list of OverridePolicies.
//
// +kubebuilder:object:root=true
type OverridePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OverridePolicy `json:"items"`
}

// ClusterOverridePolicyList is a list of ClusterOverridePolicies.
//
// +kubebuilder:object:root=true
type ClusterOverridePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterOverridePolicy `json:"items"`
}
