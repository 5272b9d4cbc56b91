package delivery

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	podSecurityPrefix  = "pod-security.kubernetes.io/"
	podSecurityEnforce = podSecurityPrefix + "enforce"
)

// namespaces remembers which namespaces a member has.
type namespaces struct {
	present sync.Map
	flights singleflight.Group
}

func (n *namespaces) forget(name string) { n.present.Delete(name) }

// ensureNamespace makes a namespace in the member if it has none of that name.
// Atoll never changes or deletes it afterwards.
func (j *job) ensureNamespace(ctx context.Context, name string) error {
	if _, present := j.namespaces.present.Load(name); present || name == "" {
		return nil
	}
	_, err, _ := j.namespaces.flights.Do(name, func() (any, error) {
		_, err := j.session.Core.Namespaces().Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			err = j.createNamespace(ctx, name)
		}
		if err == nil {
			j.namespaces.present.Store(name, true)
		}
		return nil, err
	})
	return err
}

// createNamespace carries the hub's Pod Security labels over, so that nobody
// may run in a member what they could not on the hub.
func (j *job) createNamespace(ctx context.Context, name string) error {
	var original corev1.Namespace
	if err := j.hub.Client.Get(ctx, client.ObjectKey{Name: name}, &original); err != nil {
		return fmt.Errorf("reading the hub's namespace: %w", err)
	}
	labels := map[string]string{podSecurityEnforce: "baseline"}
	for key, value := range original.Labels {
		if strings.HasPrefix(key, podSecurityPrefix) {
			labels[key] = value
		}
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	_, err := j.session.Core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: v1alpha1.FieldManager})
	j.count("create", err)
	return client.IgnoreAlreadyExists(err)
}
