package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/history"
)

func (p *patient) checkMetrics(ctx context.Context) Finding {
	const path = "/apis/metrics.k8s.io/v1beta1/namespaces/" + v1alpha1.SystemNamespace + "/pods"
	switch err := p.client.Discovery().RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error(); {
	case err == nil:
		return passed("metrics.k8s.io answers")
	case apierrors.IsNotFound(err):
		return warning("it does not serve metrics.k8s.io", "install metrics-server in it, if you use `atoll top` or scale on CPU or memory")
	case apierrors.IsServiceUnavailable(err):
		return failed("metrics.k8s.io is registered and does not answer", "run `kubectl describe apiservice v1beta1.metrics.k8s.io` in it, and mend its metrics-server")
	default:
		return unread("metrics.k8s.io", err)
	}
}

// checkPrometheus asks from this machine. The address is the manager's, so no answer proves nothing.
func (p *patient) checkPrometheus(ctx context.Context) Finding {
	spec := p.Spec.Prometheus
	mend := fmt.Sprintf("mend spec.prometheus of the ClusterRegistration %s", p.Name)
	var secret corev1.Secret
	if key := (client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: spec.SecretRef.Name}); key.Name != "" {
		if err := p.hub.Get(ctx, key, &secret); apierrors.IsNotFound(err) {
			return failed(fmt.Sprintf("the hub has no Secret %s", key), "create it, or "+mend)
		} else if err != nil {
			return unread("its Secret", err)
		}
	}
	source, err := history.New(spec, secret.Data)
	if err != nil {
		return failed(err.Error(), mend+", or its Secret")
	}
	defer source.Close()
	switch _, err := source.Used(ctx, time.Now()); {
	case err == nil:
		return passed(spec.URL + " has its containers' usage")
	case errors.Is(err, history.ErrIncomplete):
		return failed(err.Error(), "have Prometheus scrape its kubelets' cAdvisor, or "+mend)
	default:
		return unknown("from this machine: "+err.Error(), "`kubectl get rebalancepolicies -o wide` says how the manager fares; if no better, "+mend)
	}
}
