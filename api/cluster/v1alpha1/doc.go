// Package v1alpha1 holds the kinds of Atoll's aggregated API. They are computed
// on each request, and cannot be written.
//
// +groupName=cluster.atoll.io
// +kubebuilder:object:generate=true
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=io.atoll.cluster.v1alpha1
package v1alpha1
