package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/restmapper"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
)

// splitObject takes KIND/NAME or KIND NAME.
func splitObject(args []string) (kind, name string, err error) {
	kind, name, _ = strings.Cut(strings.Join(args, "/"), "/")
	if kind == "" || name == "" || len(content.IsPathSegmentName(name)) > 0 {
		return "", "", errors.New("expected one object, as KIND/NAME or KIND NAME")
	}
	return kind, name, nil
}

func checkTimeout(timeout time.Duration) error {
	if timeout < 0 {
		return usageError{fmt.Errorf("--timeout cannot be negative, as %s is", timeout)}
	}
	return nil
}

func (f *hubFlags) checkNamespace() error {
	if f.namespace != "" && len(validation.IsDNS1123Label(f.namespace)) > 0 {
		return usageError{fmt.Errorf("--namespace %q is not a namespace's name", f.namespace)}
	}
	return nil
}

// object returns the object that a command's arguments name, which need not
// exist, and a client for every kind that the hub serves.
func (f *hubFlags) object(args []string) (hub client.WithWatch, ref v1alpha1.ObjectReference, err error) {
	kind, name, err := splitObject(args)
	if err = errors.Join(err, f.checkNamespace()); err != nil {
		return nil, ref, usageError{err}
	}
	if hub, err = f.discoveringClient(); err != nil {
		return nil, ref, err
	}
	mapping, err := fleet.FindKind(hub.RESTMapper(), kind)
	if meta.IsNoMatchError(err) {
		return nil, ref, fmt.Errorf("the hub has no kind %q: `kubectl api-resources` lists those that it has", kind)
	} else if err != nil {
		return nil, ref, fmt.Errorf("look up the kind %q on the hub: %w", kind, err)
	}
	ref.Name = name
	ref.APIVersion, ref.Kind = mapping.GroupVersionKind.ToAPIVersionAndKind()
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		ref.Namespace, err = f.chosenNamespace()
	}
	return hub, ref, err
}

func (f *hubFlags) discoveringClient() (client.WithWatch, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	asked, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(asked)
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil)
	return client.NewWithWatch(config, client.Options{Scheme: scheme, Mapper: mapper, Log: klog.Background()})
}
