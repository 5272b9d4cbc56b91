package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// renewalWait is three of the leader's renewals.
	renewalWait = 6 * time.Second
	leasePoll   = 250 * time.Millisecond
	// probeAge is four of the manager's probes. What it has said of a member is stale after that.
	probeAge = time.Minute

	startManager = "start the manager, or read its log: nothing is placed or failed over without it"
)

var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

func (e *examination) readID(ctx context.Context) (string, error) {
	var system corev1.Namespace
	err := e.hub.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
	return string(system.UID), err
}

func (e *examination) checkHub(context.Context) Finding {
	switch id, err := e.hubID(); {
	case err == nil:
		return passed(fmt.Sprintf("%s answers, and its ID is %s", e.config.Host, id))
	case apierrors.IsForbidden(err):
		return passed(e.config.Host + " answers")
	case apierrors.IsUnauthorized(err):
		return failed(e.config.Host+" rejects your credentials", "log in again, or choose the hub with --kubeconfig or --context")
	default:
		return failed(err.Error(), "see that the hub's API server runs, and that --kubeconfig and --context choose it; members keep running what they have")
	}
}

// checkManager watches the lease be renewed, which needs no agreement between clocks, and shows a leader's death at once.
func (e *examination) checkManager(ctx context.Context) Finding {
	ctx, cancel := context.WithTimeout(ctx, e.timeout+renewalWait)
	defer cancel()
	var first *metav1.MicroTime
	for started := time.Now(); ; {
		var lease coordinationv1.Lease
		err := e.hub.Get(ctx, client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: v1alpha1.ManagerLease}, &lease)
		holder, renewed := ptr.Deref(lease.Spec.HolderIdentity, ""), lease.Spec.RenewTime
		switch {
		case apierrors.IsNotFound(err) || err == nil && renewed == nil:
			return e.leaderless("no manager has ever held the lease", time.Time{})
		case err != nil:
			return unread("the manager's lease", err)
		case first == nil:
			first = renewed
		case holder != "" && !renewed.Equal(first):
			return passed(holder + " leads")
		case time.Since(started) < renewalWait:
		case holder == "":
			return e.leaderless(fmt.Sprintf("the last leader gave up the lease %s ago", age(renewed.Time)), renewed.Time)
		default:
			return e.leaderless(fmt.Sprintf("%s last renewed the lease %s ago", holder, age(renewed.Time)), renewed.Time)
		}
		select {
		case <-ctx.Done():
			return unread("the manager's lease", ctx.Err())
		case <-time.After(leasePoll):
		}
	}
}

// leaderless tells a manager that runs without a lease from none, by probes that no leader can have made.
func (e *examination) leaderless(message string, renewed time.Time) Finding {
	registrations, _ := e.registrations() // Without them there is no sign of a manager.
	if slices.ContainsFunc(registrations, func(r v1alpha1.ClusterRegistration) bool {
		return probed(&r) && r.Status.LastProbeTime.After(renewed.Add(probeAge))
	}) {
		return warning(message+", but members have been probed within a minute", "unless only one manager can ever run, leave out --leader-elect=false")
	}
	return failed(message, startManager)
}

func probed(r *v1alpha1.ClusterRegistration) bool {
	return r.Status.LastProbeTime != nil && time.Since(r.Status.LastProbeTime.Time) < probeAge
}

func age(t time.Time) string { return duration.HumanDuration(max(0, time.Since(t))) }

func (e *examination) checkAggregation(ctx context.Context) Finding {
	version := clusterv1alpha1.GroupVersion
	name := version.Version + "." + version.Group
	service, err := e.untyped.Resource(apiServices).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		const remedy = "give the manager --api-bind-address"
		if registrations, _ := e.registrations(); slices.ContainsFunc(registrations, func(r v1alpha1.ClusterRegistration) bool { return r.Spec.Tunnel != nil }) {
			return failed("no manager has registered the aggregated API, which tunnels need", remedy)
		}
		return warning("no manager has registered the aggregated API, so there is no proxy, what-if or central autoscaling", remedy+", if you want those")
	}
	// The APIService's condition can be half a minute behind, and takes more rights, so only a request settles it.
	failure := e.typed.Discovery().RESTClient().Get().AbsPath("/apis", version.Group, version.Version).MaxRetries(0).Do(ctx).Error()
	switch {
	case failure == nil:
		return passed(version.String() + " answers")
	case err != nil && !apierrors.IsServiceUnavailable(failure):
		return unread("the APIService "+name, err)
	}
	return failed(fmt.Sprintf("%s does not answer: %s", version, whyUnavailable(service, failure)),
		"see that a manager leads, and that the hub's API server can reach its --api-advertise-address; until then no namespace of the hub finishes deleting")
}

// whyUnavailable takes an APIService that may be nil.
func whyUnavailable(service *unstructured.Unstructured, failure error) string {
	var parsed struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if service != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(service.Object, &parsed) == nil {
		if c := meta.FindStatusCondition(parsed.Status.Conditions, "Available"); c != nil && c.Status != metav1.ConditionTrue {
			return c.Message
		}
	}
	return failure.Error()
}

// unlisted is the finding when one of Atoll's kinds cannot be listed.
func unlisted(what string, err error) Finding {
	if apierrors.IsNotFound(err) {
		return skipped("the hub does not serve " + what)
	}
	return unread(what, err)
}

func (e *examination) checkMembers(context.Context) Finding {
	registrations, err := e.registrations()
	if err != nil {
		return unlisted("ClusterRegistrations", err)
	}
	removals, err := e.removals()
	if err != nil {
		return unlisted("PendingRemovals", err)
	}
	var abandoned []string
	for _, removal := range removals {
		if !slices.ContainsFunc(registrations, func(r v1alpha1.ClusterRegistration) bool { return r.Name == removal.Spec.ClusterName }) {
			abandoned = append(abandoned, fmt.Sprintf("%s: %s in %s", removal.Name, removal.Spec.Target, removal.Spec.ClusterName))
		}
	}
	switch {
	case len(abandoned) > 0:
		return warning("removals wait for clusters that are not members", "join those again, or `kubectl delete pendingremoval NAME`, which leaves the copy running", abandoned...)
	case len(registrations) == 0:
		return warning("the hub has no members", "add one with `atoll join`")
	}
	return passed(fmt.Sprintf("%d registered", len(registrations)))
}

func (e *examination) checkHolds(ctx context.Context) Finding {
	var record corev1.ConfigMap
	err := e.hub.Get(ctx, client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: v1alpha1.RecoveryName}, &record)
	if client.IgnoreNotFound(err) != nil {
		return unread("the record of a recovery", err)
	}
	recovering := err == nil
	if record.Data[v1alpha1.RecoveryPausedKey] == "true" {
		return failed("a recovery has paused the hub, so nothing is placed or failed over", "run `atoll recover finish` once the members and manifests are back")
	}
	bindings, err := e.bindings()
	if err != nil {
		return unlisted("ResourceBindings", err)
	}
	var held []string
	for _, b := range bindings {
		if b.Status.HeldBy != "" && b.Spec.Finished == nil {
			held = append(held, b.Spec.Source.String())
		}
	}
	switch {
	case recovering:
		return warning("a recovery has left some copies held, or a member out", "run `atoll recover finish` again, which says what remains", held...)
	case len(held) > 0:
		return failed("copies are newer than the hub's record, as after a restore, so these are neither changed nor failed over",
			"run `atoll recover begin` and `atoll recover finish`, or `atoll adopt` for each", held...)
	case e.manager().Result == Failed:
		return skipped("only a manager finds them")
	}
	return passed("no delivery is held")
}
