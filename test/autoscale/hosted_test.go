package autoscale_test

import (
	"context"
	"errors"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func replaceManager(ctx context.Context) error {
	return errors.Join(fleet.Stop(ctx, sandbox.Manager), fleet.Start(ctx, sandbox.Manager))
}

func TestAHostedHubSaysThatItCannotScale(t *testing.T) {
	s := newScene(t)
	web := s.globalWorkload(blueprint{name: "web", replicas: 3})
	node := sandbox.Node("hub-node", nil)
	s.must(clients[hub].Create(t.Context(), node), replaceManager(t.Context()))
	t.Run("while it has a node", func(t *testing.T) {
		web := web
		web.T = t
		web.autoscale(central, 3, 3, halfCPU)
		web.awaitCondition(v1alpha1.ConditionCentralScaling+"=False/"+v1alpha1.ReasonHostedHub, "dedicated hub")
		web.must(refused(web.read("", frontPath+"/api/v1/pods", &metav1.List{}), apierrors.IsServiceUnavailable, "dedicated hub"))
	})

	s.must(clients[hub].Delete(t.Context(), node), replaceManager(t.Context()))
	web.awaitHPA("loses the condition", func(status autoscalingv2.HorizontalPodAutoscalerStatus) error {
		for _, condition := range status.Conditions {
			if condition.Type == v1alpha1.ConditionCentralScaling {
				return errors.New("it still has it")
			}
		}
		return nil
	})
}
