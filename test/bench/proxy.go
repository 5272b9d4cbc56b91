package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	proxyNamespace = "proxied"
	// listedPods is one page of kubectl's.
	listedPods = 500
)

// A reading is a request that is timed both ways.
type reading struct {
	name, path string
	// cold makes a connection for each request, as each run of kubectl does.
	cold bool
	// budget is the most that the proxy may add, in floors.
	budget *float64
}

func (b bench) runProxy(ctx context.Context, r *report) error {
	return b.withSandbox(ctx, sandbox.Options{Members: sandbox.DefaultMembers(1), Bare: true}, func(s *sandbox.Sandbox) error {
		member := s.Members()[0].Name
		direct, err := newReader(ctx, s, member, "cluster-admin")
		if err != nil {
			return err
		}
		proxied, err := newReader(ctx, s, sandbox.Hub, "atoll-proxy")
		if err != nil {
			return err
		}
		proxied.url += clusterv1alpha1.ProxyPath(member)
		if err := direct.cluster.createListedPods(ctx); err != nil {
			return err
		}
		const pods = "/api/v1/namespaces/" + proxyNamespace + "/pods"
		for _, request := range []reading{
			{name: "one pod, on a new connection", path: pods + "/" + workloadName(0), cold: true, budget: new(1.0)},
			// With no network between them, the hub's own hop costs about a floor, whatever the manager does.
			{name: "one pod, on an open connection", path: pods + "/" + workloadName(0)},
			{name: fmt.Sprintf("a list of %d pods", listedPods), path: pods, budget: new(1.0)},
		} {
			b.progress.Printf("Timing %d requests each way for %s", b.Samples, request.name)
			figures, err := b.compare(ctx, request, direct, proxied)
			if err != nil {
				return fmt.Errorf("%s: %w", request.name, err)
			}
			r.add("proxy", figures)
		}
		return nil
	})
}

// compare takes turns, so that other load on the machine weighs on both ways alike.
func (b bench) compare(ctx context.Context, request reading, direct, proxied reader) ([]figure, error) {
	var last error
	if wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, last = proxied.time(ctx, request) // The hub may be yet to route to the manager.
		return last == nil, nil
	}) != nil {
		return nil, last
	}
	var floor, atoll []time.Duration
	for range warmUps + b.Samples {
		straight, errDirect := direct.time(ctx, request)
		through, errProxied := proxied.time(ctx, request)
		if err := errors.Join(errDirect, errProxied); err != nil {
			return nil, err
		}
		floor, atoll = append(floor, straight), append(atoll, through)
	}
	ms := func(samples []time.Duration, p float64) float64 {
		return percentile(samples[warmUps:], p).Seconds() * 1000
	}
	return []figure{
		{
			Name: "Reading " + request.name + ", p50", Unit: "ms", Value: ms(atoll, 50), Floor: new(ms(floor, 50)),
			Detail: fmt.Sprintf("p99 is %.3g ms, and the floor's %.3g ms", ms(atoll, 99), ms(floor, 99)),
		},
		{Name: "What the proxy adds to " + request.name + ", in floors", Value: ms(atoll, 50)/ms(floor, 50) - 1, Budget: request.budget},
	}, nil
}

// A reader is a ServiceAccount. Unlike the sandbox's administrator, it is subject to RBAC and to priority and fairness.
type reader struct {
	cluster cluster
	client  *http.Client
	url     string
}

// newReader makes the same account in whichever cluster, with a role there.
func newReader(ctx context.Context, s *sandbox.Sandbox, name, role string) (r reader, err error) {
	if r.cluster, err = connect(s, name); err != nil {
		return r, err
	}
	core, create := r.cluster.typed.CoreV1(), metav1.CreateOptions{}
	var errs [4]error
	_, errs[0] = core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: proxyNamespace}}, create)
	_, errs[1] = core.ServiceAccounts(proxyNamespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: proxyNamespace}}, create)
	_, errs[2] = r.cluster.typed.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: proxyNamespace},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: proxyNamespace, Name: proxyNamespace}},
	}, create)
	var token *authenticationv1.TokenRequest
	token, errs[3] = core.ServiceAccounts(proxyNamespace).CreateToken(ctx, proxyNamespace, new(authenticationv1.TokenRequest), create)
	if err := errors.Join(errs[:]...); err != nil {
		return r, fmt.Errorf("making a reader in %s: %w", name, err)
	}
	config, err := s.RESTConfig(name)
	if err != nil {
		return r, err
	}
	config = rest.AnonymousClientConfig(config)
	config.BearerToken, r.url = token.Status.Token, config.Host
	r.client, err = rest.HTTPClientFor(config)
	return r, err
}

// time ends with the answer's last byte. It is not decoded, which would add the same to both ways and flatter the ratio.
func (r reader) time(ctx context.Context, request reading) (time.Duration, error) {
	if request.cold {
		utilnet.CloseIdleConnectionsFor(r.client.Transport)
	}
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url+request.path, nil)
	if err != nil {
		return 0, err
	}
	started := time.Now()
	response, err := r.client.Do(get)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(io.Discard, response.Body)
	took := time.Since(started)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s", get.URL, response.Status)
	}
	return took, errors.Join(err, response.Body.Close())
}

func (c cluster) createListedPods(ctx context.Context) error {
	for i := range listedPods {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: workloadName(i), Labels: map[string]string{"app": workloadName(i)}},
			Spec: corev1.PodSpec{
				ServiceAccountName: proxyNamespace,
				Containers:         []corev1.Container{{Name: "main", Image: image, Resources: corev1.ResourceRequirements{Requests: requests()}}},
			},
		}
		if _, err := c.typed.CoreV1().Pods(proxyNamespace).Create(ctx, pod, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("creating a pod in %s: %w", c.name, err)
		}
	}
	return nil
}
