// Package inventory finds all that any hub has put in a member, of every kind. It
// asks the member itself, so it needs no manager and no record on the hub.
package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
)

const (
	concurrentLists = 8
	pageSize        = 500
)

// Inventory is what one member holds.
type Inventory struct {
	// Items are in the order of their references. What is being deleted is left out.
	Items []Item
	// Gaps are the kinds that could not be listed. One without a name stands for its whole group.
	Gaps []schema.GroupKind
}

// Item is a copy, or a PriorityClass that stands in for a hub's.
type Item struct {
	Ref      v1alpha1.ObjectReference
	Resource schema.GroupVersionResource
	UID      types.UID
	Stamp    render.Stamp
}

// IsCopy is false for a stand-in, which has no binding.
func (i Item) IsCopy() bool { return i.Stamp.Binding.Name != "" }

// Misses reports whether objects of a kind may have been overlooked.
func (inv Inventory) Misses(kind schema.GroupKind) bool {
	return slices.Contains(inv.Gaps, kind) || slices.Contains(inv.Gaps, schema.GroupKind{Group: kind.Group})
}

// Take lists a member's objects that bear the label of any hub.
func Take(ctx context.Context, member *rest.Config) (Inventory, error) {
	member = rest.CopyConfig(member)
	member.QPS, member.WarningHandler = -1, rest.NoWarnings{} // Deprecated kinds are listed too.
	finder, err := discovery.NewDiscoveryClientForConfig(member)
	if err != nil {
		return Inventory{}, err
	}
	objects, err := metadata.NewForConfig(member)
	if err != nil {
		return Inventory{}, err
	}
	lists, err := finder.ServerPreferredResourcesWithContext(ctx)
	silent, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return Inventory{}, fmt.Errorf("discover its APIs: %w", err)
	}
	var inv Inventory
	for version := range silent {
		if !strings.HasSuffix(version.Group, "metrics.k8s.io") { // These store nothing.
			inv.Gaps = append(inv.Gaps, schema.GroupKind{Group: version.Group})
		}
	}

	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentLists)
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch", "patch"}}, lists) {
		for _, r := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind)
			if kind.Kind == "Event" { // These are never delivered, and many.
				continue
			}
			group.Go(func() error {
				items, err := listKind(ctx, objects, kind, kind.GroupVersion().WithResource(r.Name))
				mu.Lock()
				defer mu.Unlock()
				if inv.Items = append(inv.Items, items...); apierrors.IsForbidden(err) {
					inv.Gaps = append(inv.Gaps, kind.GroupKind())
				} else if err != nil && !apierrors.IsNotFound(err) {
					return fmt.Errorf("list its %s: %w", r.Name, err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return Inventory{}, err
	}
	slices.SortFunc(inv.Items, func(a, b Item) int { return cmp.Compare(a.Ref.String(), b.Ref.String()) })
	slices.SortFunc(inv.Gaps, func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	return inv, nil
}

func listKind(ctx context.Context, objects metadata.Interface, kind schema.GroupVersionKind, resource schema.GroupVersionResource) (items []Item, _ error) {
	options := metav1.ListOptions{LabelSelector: v1alpha1.HubLabel, Limit: pageSize}
	for {
		page, err := objects.Resource(resource).List(ctx, options)
		if err != nil {
			return nil, err
		}
		for i := range page.Items {
			object := &page.Items[i]
			item := Item{Resource: resource, UID: object.UID, Stamp: render.StampOn(object), Ref: v1alpha1.ObjectReference{
				APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: object.Namespace, Name: object.Name,
			}}
			if object.DeletionTimestamp == nil && item.genuine() {
				items = append(items, item)
			}
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return items, nil
		}
	}
}

// genuine is false for what has only inherited a stamp, as Endpoints do a
// Service's labels, and for a stamp that names another object's binding.
func (i Item) genuine() bool {
	if !i.IsCopy() {
		return i.Resource.Group == "scheduling.k8s.io" && i.Ref.Kind == "PriorityClass"
	}
	workload := i.Ref
	workload.APIVersion, workload.Kind = v1alpha1.GroupVersion.String(), "GlobalWorkload"
	return i.Stamp.Binding == render.BindingKey(i.Ref) || i.Resource.Group == "apps" && i.Ref.Kind == "Deployment" && i.Stamp.Binding == render.BindingKey(workload)
}
