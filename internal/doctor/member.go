package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

// patient is one member.
type patient struct {
	*examination
	*v1alpha1.ClusterRegistration

	// way is nil unless the member has answered. With proxied it leads through the hub, as the caller.
	way     *rest.Config
	proxied bool
	client  kubernetes.Interface
}

func (e *examination) examineMember(ctx context.Context, r *v1alpha1.ClusterRegistration) []Finding {
	p := &patient{examination: e, ClusterRegistration: r}
	reach := e.run(ctx, r.Name, check{"reach", p.checkReach})
	inside := []check{
		{"rights", p.checkRights},
		{"version", func(ctx context.Context) Finding { return checkVersion(ctx, p.client, false) }},
		{"metrics", p.checkMetrics},
	}
	if p.way == nil {
		inside = skipAll(inside, "it was not reached")
	}
	checks := slices.Concat([]check{{"health", p.checkHealth}}, inside, []check{{"strays", p.checkStrays}, {"removals", p.checkRemovals}})
	if r.Spec.Prometheus != nil {
		checks = append(checks, check{"prometheus", p.checkPrometheus})
	}
	return append(reach, e.run(ctx, r.Name, checks...)...)
}

// verdict returns the manager's condition, or nil and why that says nothing of now.
func (p *patient) verdict() (ready *metav1.Condition, doubt string) {
	ready = meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case p.manager().Result == Failed:
		return nil, "no manager leads"
	case ready == nil || p.Status.LastProbeTime == nil:
		return nil, "no manager has probed it yet"
	case !probed(p.ClusterRegistration):
		return nil, fmt.Sprintf("the manager last probed it %s ago", age(p.Status.LastProbeTime.Time))
	}
	return ready, ""
}

func (p *patient) checkHealth(context.Context) Finding {
	switch ready, doubt := p.verdict(); {
	case ready == nil:
		return unknown("not known, since "+doubt, startManager)
	case ready.Status == metav1.ConditionTrue:
		return passed(fmt.Sprintf("the manager finds it healthy; ready nodes: %d", p.Status.ReadyNodes))
	default:
		return failed(fmt.Sprintf("%s for %s: %s", ready.Reason, age(ready.LastTransitionTime.Time), ready.Message), p.remedyFor(ready.Reason))
	}
}

func (p *patient) joinAgain() string {
	if p.Spec.Tunnel != nil {
		return fmt.Sprintf("run `atoll join %s --tunnel` again", p.Name)
	}
	return fmt.Sprintf("run `atoll join %s` again, or mend the Secret %s/%s", p.Name, v1alpha1.SystemNamespace, p.Spec.KubeconfigSecretRef.Name)
}

func (p *patient) remedyFor(reason string) string {
	switch reason {
	case v1alpha1.ReasonKubeconfigMissing, v1alpha1.ReasonKubeconfigInvalid, v1alpha1.ReasonUnauthorized, v1alpha1.ReasonWrongCluster:
		return p.joinAgain()
	case v1alpha1.ReasonDuplicateCluster:
		return fmt.Sprintf("run `atoll unjoin %s`, which leaves the cluster to its other registration", p.Name)
	case v1alpha1.ReasonNoReadyNodes:
		return "run `kubectl describe nodes` in it"
	case v1alpha1.ReasonDegraded:
		return "see that it lets the hub watch nodes, pods and namespaces, and that no proxy on the way buffers a watch"
	case v1alpha1.ReasonAgentDisconnected:
		return "run `kubectl -n atoll-system logs -l app.kubernetes.io/name=atoll-agent` in it"
	case v1alpha1.ReasonTunnelsDisabled:
		return "give the manager --api-bind-address"
	}
	return fmt.Sprintf("see that its API server runs, and that the manager can reach it; if it is gone for good, run `atoll unjoin %s --orphan`", p.Name)
}

// checkReach tries the hub's own credentials from here, and beside that the proxy, since this machine may have no route to the member.
func (p *patient) checkReach(ctx context.Context) Finding {
	type attempt struct {
		way *rest.Config
		err error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	viaHub := make(chan attempt, 1)
	go func() {
		way, err := enroll.Reach(ctx, p.config, p.ClusterRegistration, enroll.ByProxy(p.config, p.Name))
		viaHub <- attempt{way, err}
	}()
	var direct error
	if p.Spec.Tunnel == nil {
		var way *rest.Config
		if way, direct = enroll.Reach(ctx, p.config, p.ClusterRegistration, nil); direct == nil {
			return p.reached(way, "it answers the hub's credentials at "+way.Host)
		} else if errors.As(direct, new(enroll.CredentialsError)) {
			return failed(direct.Error(), p.joinAgain())
		}
	}
	proxy := <-viaHub
	if proxy.err == nil {
		p.proxied = true
		return p.reached(proxy.way, "it answers through the hub")
	}

	attempts := []string{"through the hub: " + proxy.err.Error()}
	if direct != nil {
		attempts = slices.Insert(attempts, 0, "from here: "+direct.Error())
	}
	switch ready, _ := p.verdict(); {
	case ready != nil && ready.Status != metav1.ConditionTrue:
		return failed("it does not answer", p.remedyFor(ready.Reason), attempts...)
	case ready == nil && errors.Is(direct, enroll.ErrUnreachable):
		return failed("it does not answer this machine", p.remedyFor(v1alpha1.ReasonUnreachable), attempts...)
	case ready == nil && p.Spec.Tunnel != nil:
		return unknown("only the manager can reach a member behind a tunnel", startManager, attempts...)
	}
	return unknown("this command found no way to it", "run this as an administrator of the hub and the member, with the aggregated API up or a route to the member", attempts...)
}

func (p *patient) reached(way *rest.Config, message string) Finding {
	way = rest.CopyConfig(way)
	way.QPS, way.Timeout = -1, 0 // Each check has its deadline.
	client, err := kubernetes.NewForConfig(way)
	if err != nil {
		return unread("its address", err)
	}
	p.way, p.client = way, client
	return passed(message)
}
