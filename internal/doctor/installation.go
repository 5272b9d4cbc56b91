package doctor

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/install"
	"github.com/atoll-fleet/atoll/internal/version"
)

const reinstall = "run `atoll install`, or upgrade the chart if that installed Atoll"

// A fault is what is wrong with one installed object. A grave one keeps it from working at all.
type fault struct {
	text  string
	grave bool
}

func (e *examination) checkCRDs(ctx context.Context) Finding {
	return e.checkInstalled(ctx, "CRDs", "the manager does not start without them", crdFault, "CustomResourceDefinition")
}

func (e *examination) checkAdmission(ctx context.Context) Finding {
	return e.checkInstalled(ctx, "admission policies and bindings", "without them, the author of a policy can gain rights", admissionFault,
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
}

// checkInstalled compares the hub's objects of some kinds with those that this binary would install.
func (e *examination) checkInstalled(ctx context.Context, what, stakes string, judge func(shipped, live *unstructured.Unstructured) fault, kinds ...string) Finding {
	all, err := install.Manifests()
	if err != nil {
		return unread("this binary's manifests", err)
	}
	all = slices.DeleteFunc(all, func(shipped *unstructured.Unstructured) bool { return !slices.Contains(kinds, shipped.GetKind()) })
	var items []string
	var grave bool
	for _, shipped := range all {
		live := &unstructured.Unstructured{}
		live.SetGroupVersionKind(shipped.GroupVersionKind())
		var f fault
		switch err := e.hub.Get(ctx, client.ObjectKeyFromObject(shipped), live); {
		case apierrors.IsNotFound(err):
			f = fault{"is missing", true}
		case err != nil:
			return unread("the "+what, err)
		case live.GetDeletionTimestamp() != nil:
			f = fault{"is being deleted", true}
		default:
			f = judge(shipped, live)
		}
		if grave = grave || f.grave; f.text != "" {
			items = append(items, fmt.Sprintf("%s %s %s", shipped.GetKind(), shipped.GetName(), f.text))
		}
	}
	release := version.Get().Version
	switch {
	case grave:
		return failed(fmt.Sprintf("%d of %d %s are not in order: %s", len(items), len(all), what, stakes), reinstall, items...)
	case len(items) > 0:
		return warning(fmt.Sprintf("%d of %d %s are not those of this binary, %s", len(items), len(all), what, release),
			"use the binary of the manager's release; if this is it, "+reinstall, items...)
	}
	return passed(fmt.Sprintf("all %d are those of %s", len(all), release))
}

func crdFault(shipped, live *unstructured.Unstructured) fault {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &crd); err != nil || !apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established) {
		return fault{"is not established", true}
	}
	if !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served }) {
		return fault{"serves no version", true}
	}
	// The server adds no defaults here, so a field that only the hub has counts too.
	want, _, _ := unstructured.NestedFieldNoCopy(shipped.Object, "spec", "versions")
	has, _, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", "versions")
	if !equality.Semantic.DeepEqual(want, has) {
		return fault{text: "differs"}
	}
	return fault{}
}

func admissionFault(shipped, live *unstructured.Unstructured) fault {
	if actions, binds, _ := unstructured.NestedStringSlice(live.Object, "spec", "validationActions"); binds && !slices.Contains(actions, "Deny") {
		return fault{"denies nothing", true}
	}
	if !includes(live.Object["spec"], shipped.Object["spec"]) {
		return fault{text: "differs"}
	}
	return fault{}
}

// includes reports whether a JSON value is another with defaults filled in.
func includes(has, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := has.(map[string]any)
		for name, value := range fields {
			if _, shipped := want[name]; !shipped && !isDefault(value) {
				return false
			}
		}
		for name, value := range want {
			if !includes(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := has.([]any)
		return slices.EqualFunc(items, want, includes)
	}
	return has == want
}

// isDefault knows what an API server gives an admission policy: empty selectors, a matchPolicy and a scope.
func isDefault(value any) bool {
	fields, isObject := value.(map[string]any)
	return isObject && len(fields) == 0 || value == any("Equivalent") || value == any("*")
}
