// Package install makes a cluster a hub, and connects commands to one.
package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/deploy"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

const (
	crdKind      = "CustomResourceDefinition"
	serveTimeout = time.Minute
)

// Apply installs or upgrades Atoll's admission policies, CRDs, namespace and
// roles, and returns once the hub serves every kind.
// Applying the same version again changes nothing.
func Apply(ctx context.Context, hub *rest.Config) error {
	objects, err := Manifests()
	if err != nil {
		return fmt.Errorf("read the embedded manifests: %w", err)
	}
	c, err := NewClient(hub)
	if err != nil {
		return err
	}
	var crds []string
	for _, object := range objects {
		err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		if object.GetDeletionTimestamp() != nil {
			return fmt.Errorf("%s %s is being deleted: install again once it has gone", object.GetKind(), object.GetName())
		}
		if object.GetKind() == crdKind {
			crds = append(crds, object.GetName())
		}
	}
	return awaitServed(ctx, hub, c, crds)
}

// Manifests returns the objects that Apply installs, in order.
func Manifests() ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	err := fs.WalkDir(deploy.Manifests, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := deploy.Manifests.ReadFile(path)
		if err != nil {
			return err
		}
		documents, err := manifest.Parse(path, bytes.NewReader(data))
		for _, document := range documents {
			object := &unstructured.Unstructured{}
			if err := document.Decode(object); err != nil {
				return err
			}
			objects = append(objects, object)
		}
		return err
	})
	return objects, err
}

func awaitServed(ctx context.Context, hub *rest.Config, c client.Reader, crds []string) error {
	finder, err := discovery.NewDiscoveryClientForConfig(hub)
	if err != nil {
		return err
	}
	var obstacle error
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, serveTimeout, true, func(ctx context.Context) (bool, error) {
		if err := checkServed(ctx, c, finder, crds); ctx.Err() == nil {
			obstacle = err
			return err == nil, nil
		}
		return false, ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("wait for the hub to serve Atoll's kinds: %w", errors.Join(err, obstacle))
	}
	return nil
}

// checkServed asks discovery too, which lags behind a CRD's conditions and is
// what the next client will go by.
func checkServed(ctx context.Context, c client.Reader, finder *discovery.DiscoveryClient, crds []string) error {
	groups, err := restmapper.GetAPIGroupResourcesWithContext(ctx, finder)
	if err != nil {
		return err
	}
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	for _, name := range crds {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := c.Get(ctx, client.ObjectKey{Name: name}, &crd); err != nil {
			return err
		}
		if names := apihelpers.FindCRDCondition(&crd, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
			return fmt.Errorf("%s: %s", name, names.Message)
		}
		if !apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established) {
			return fmt.Errorf("%s is not established", name)
		}
		if _, err := mapper.KindFor(v1alpha1.GroupVersion.WithResource(crd.Spec.Names.Plural)); err != nil {
			return err
		}
	}
	return nil
}
