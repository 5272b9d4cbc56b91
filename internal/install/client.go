package install

import (
	"errors"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// ErrNotInstalled says that a cluster lacks Atoll's CRDs or namespace.
var ErrNotInstalled = errors.New("the hub does not have Atoll installed: run `atoll install`, or choose the hub with --kubeconfig or --context")

// ExplainList turns the error from listing one of Atoll's kinds into
// ErrNotInstalled, if that is what it means.
func ExplainList(err error) error {
	if apierrors.IsNotFound(err) {
		return ErrNotInstalled
	}
	return err
}

// NewClient returns a client for the kinds that make up an installation. It
// needs no discovery, which cannot be cancelled and costs a command its speed.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		v1alpha1.AddToScheme, appsv1.AddToScheme, corev1.AddToScheme, rbacv1.AddToScheme, coordinationv1.AddToScheme, apiextensionsv1.AddToScheme,
	)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	if config.QPS == 0 {
		config.QPS = -1 // The server's priority and fairness does this better.
	}
	// Given no logger, the client takes controller-runtime's, which complains if it was never set.
	return client.NewWithWatch(config, client.Options{Scheme: scheme, Mapper: staticMapper(), Log: klog.Background()})
}

func staticMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	add := func(scope meta.RESTScope, version schema.GroupVersion, kinds ...string) {
		for _, kind := range kinds {
			mapper.Add(version.WithKind(kind), scope)
		}
	}
	add(meta.RESTScopeRoot, v1alpha1.GroupVersion, "ClusterRegistration", "PendingRemoval", "ClusterPropagationPolicy", v1alpha1.ClusterOverridePolicyKind, "ResourceInterpreter")
	add(meta.RESTScopeRoot, v1alpha1.GroupVersion, "RebalancePolicy", "RebalancePlan")
	add(meta.RESTScopeNamespace, v1alpha1.GroupVersion, "GlobalWorkload", "ResourceBinding", "PropagationPolicy", v1alpha1.OverridePolicyKind)
	add(meta.RESTScopeRoot, corev1.SchemeGroupVersion, "Namespace")
	add(meta.RESTScopeNamespace, corev1.SchemeGroupVersion, "ConfigMap", "Secret", "ServiceAccount")
	add(meta.RESTScopeNamespace, appsv1.SchemeGroupVersion, "Deployment")
	add(meta.RESTScopeRoot, rbacv1.SchemeGroupVersion, "ClusterRole", "ClusterRoleBinding")
	add(meta.RESTScopeNamespace, rbacv1.SchemeGroupVersion, "Role", "RoleBinding")
	add(meta.RESTScopeNamespace, coordinationv1.SchemeGroupVersion, "Lease")
	add(meta.RESTScopeRoot, apiextensionsv1.SchemeGroupVersion, crdKind)
	add(meta.RESTScopeRoot, admissionregistrationv1.SchemeGroupVersion, "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
	return mapper
}
