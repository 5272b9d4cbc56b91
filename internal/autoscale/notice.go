package autoscale

import (
	"context"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/work"
)

type condition = autoscalingv2.HorizontalPodAutoscalerCondition

var (
	hostedHub = condition{
		Type: v1alpha1.ConditionCentralScaling, Status: corev1.ConditionFalse, Reason: v1alpha1.ReasonHostedHub,
		Message: "this hub has nodes, and its own HPA controller would contend with a central one: use a dedicated hub, or an HPA in each member",
	}
	apiDisabled = condition{
		Type: v1alpha1.ConditionCentralScaling, Status: corev1.ConditionFalse, Reason: v1alpha1.ReasonAPIDisabled,
		Message: "the manager serves no front for an HPA controller: run it with --api-bind-address",
	}
)

// Notices tell labelled HPAs when this hub cannot scale centrally.
type Notices struct {
	hub   *hub.Hub
	hpas  *HPAs
	queue *work.Queue[types.NamespacedName]
	// obstacle is nil when it can.
	obstacle *condition
}

// NewNotices subscribes to the HPAs. served says whether there is an aggregated API.
func NewNotices(h *hub.Hub, hpas *HPAs, served bool) *Notices {
	n := &Notices{hub: h, hpas: hpas, queue: work.NewQueue[types.NamespacedName]("autoscalers")}
	if h.Hosted {
		n.obstacle = &hostedHub
	} else if !served {
		n.obstacle = &apiDisabled
	}
	hpas.OnChange(func(_, after *autoscalingv2.HorizontalPodAutoscaler) {
		if after != nil {
			n.queue.Add(client.ObjectKeyFromObject(after))
		}
	})
	return n
}

// Run keeps the notices true until ctx ends.
func (n *Notices) Run(ctx context.Context) { n.queue.Run(ctx, 1, n.reconcile) }

func (n *Notices) reconcile(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	hpa := n.hpas.Get(key)
	if hpa == nil {
		return 0, nil
	}
	ours := func(c condition) bool { return c.Type == v1alpha1.ConditionCentralScaling }
	at := slices.IndexFunc(hpa.Status.Conditions, ours)
	wanted := n.obstacle != nil && v1alpha1.ScalesCentrally(hpa.Labels)
	if !wanted && at < 0 || wanted && at >= 0 && hpa.Status.Conditions[at].Reason == n.obstacle.Reason {
		return 0, nil
	}
	conditions := slices.DeleteFunc(slices.Clone(hpa.Status.Conditions), ours)
	if wanted {
		notice := *n.obstacle
		notice.LastTransitionTime = metav1.Now()
		conditions = append(conditions, notice)
	}
	_, err := n.hpas.PatchStatus(ctx, n.hub.Client, hpa, hub.Set("/metadata/resourceVersion", hpa.ResourceVersion), hub.Set("/status/conditions", conditions))
	return 0, client.IgnoreNotFound(err)
}
