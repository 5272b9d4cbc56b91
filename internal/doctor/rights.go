package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/restmapper"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

const concurrentReviews = 8

// A right is one verb on one resource. No namespace means all.
type right struct{ verb, group, resource, namespace string }

func (r right) String() string {
	text := r.verb + " " + schema.GroupResource{Group: r.group, Resource: r.resource}.String()
	if r.namespace != "" {
		text += " in " + r.namespace
	}
	return text
}

// needs maps each right to what is lost without it, or to nothing if the member is of no use then.
type needs map[right]string

func (n needs) add(loss, group, resource, namespace string, verbs ...string) {
	for _, verb := range verbs {
		n[right{verb, group, resource, namespace}] = loss
	}
}

func standingNeeds() needs {
	const room = "its room is counted without them"
	n := needs{}
	n.add("", "", "nodes", "", "list", "watch")
	n.add("", "", "pods", "", "list", "watch")
	n.add("", "", "namespaces", "", "get", "watch")
	n.add("", "apps", "deployments", "", "list", "watch")
	n.add("each namespace must be there already", "", "namespaces", "", "create")
	n.add(room, "", "resourcequotas", "", "list", "watch")
	n.add(room, "", "limitranges", "", "list", "watch")
	n.add(room, "node.k8s.io", "runtimeclasses", "", "list", "watch")
	n.add("no pod of it is preempted", "policy", "poddisruptionbudgets", "", "list", "watch")
	for resource, group := range map[string]string{"users": "", "groups": "", "serviceaccounts": "", "uids": authenticationv1.GroupName} {
		n.add("the proxy does not work for all", group, resource, "", "impersonate")
	}
	return n
}

// checkRights asks what the hub may do in the member, whoever runs this.
func (p *patient) checkRights(ctx context.Context) Finding {
	var account string
	if p.proxied {
		hubID, err := p.hubID()
		if err != nil {
			return unread("the hub's ID", err)
		}
		switch hubs, err := enroll.Hubs(ctx, p.way); {
		case err != nil:
			return unread("its ClusterRoleBindings", err)
		case p.Spec.Tunnel == nil && !slices.Contains(hubs, hubID):
			return unknown("the hub's credentials are not those of `atoll join`, and this command could not use them", "run `kubectl auth can-i --list` with them")
		}
		account = enroll.AccountName(hubID)
	}
	if all, err := p.may(ctx, account, right{verb: "*", group: "*", resource: "*"}); err != nil {
		return unread("the hub's rights", err)
	} else if all {
		return passed("the hub may do anything in it")
	}

	wanted := standingNeeds()
	if err := p.addDeliveries(ctx, wanted); err != nil {
		return unread("what is placed in it", err)
	}
	rights := slices.SortedFunc(maps.Keys(wanted), func(a, b right) int {
		return cmp.Or(cmp.Compare(wanted[a], wanted[b]), cmp.Compare(a.String(), b.String()))
	})
	allowed := make([]bool, len(rights))
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(concurrentReviews)
	for i, r := range rights {
		reviews.Go(func() (err error) {
			allowed[i], err = p.may(ctx, account, r)
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		return unread("the hub's rights", err)
	}
	f := passed("the hub has the rights for what is placed in it")
	for i, r := range rights {
		switch {
		case allowed[i]:
		case wanted[r] == "":
			f = failed("the hub lacks rights that it needs", "grant them, or "+p.joinAgain(), append(f.Items, r.String())...)
		case f.Result == Failed:
			f.Items = append(f.Items, fmt.Sprintf("%s: %s", r, wanted[r]))
		default:
			f = warning("the hub lacks rights that it can do without", "grant them, if you need what they give", append(f.Items, fmt.Sprintf("%s: %s", r, wanted[r]))...)
		}
	}
	return f
}

// addDeliveries adds what the copies that are placed in the member take.
func (p *patient) addDeliveries(ctx context.Context, n needs) error {
	bindings, err := p.bindings()
	if err != nil {
		return err
	}
	finder, err := discovery.NewDiscoveryClientForConfig(p.way)
	if err != nil {
		return err
	}
	groups, err := restmapper.GetAPIGroupResourcesWithContext(ctx, finder)
	if err != nil {
		return err
	}
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	for _, b := range bindings {
		if _, placed := b.Spec.Assignment(p.Name); !placed {
			continue
		}
		mapping, err := mapper.RESTMapping(b.Spec.Target.GroupVersionKind().GroupKind())
		if meta.IsNoMatchError(err) {
			continue // The binding's status says so.
		} else if err != nil {
			return err
		}
		n.add("", mapping.Resource.Group, mapping.Resource.Resource, "", "list", "watch")
		n.add("", mapping.Resource.Group, mapping.Resource.Resource, b.Spec.Target.Namespace, "get", "create", "patch", "delete")
	}
	return nil
}

// may asks for a ServiceAccount of the system namespace, or without one for the credentials in use.
func (p *patient) may(ctx context.Context, account string, r right) (bool, error) {
	attributes := &authorizationv1.ResourceAttributes{Verb: r.verb, Group: r.group, Resource: r.resource, Namespace: r.namespace}
	if account == "" {
		review, err := p.client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes},
		}, metav1.CreateOptions{})
		return err == nil && review.Status.Allowed, err
	}
	review, err := p.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			ResourceAttributes: attributes,
			User:               serviceaccount.MakeUsername(v1alpha1.SystemNamespace, account),
			Groups:             append(serviceaccount.MakeGroupNames(v1alpha1.SystemNamespace), user.AllAuthenticated),
		},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}
