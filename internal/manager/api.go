package manager

import (
	"context"
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/atoll-fleet/atoll/internal/apiserver"
	"github.com/atoll-fleet/atoll/internal/autoscale"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

// assembleAPI puts the aggregated API together, and returns what runs it. The front's rights are filled in.
func assembleAPI(front autoscale.Inputs, saved apiserver.SnapshotInputs, dispatcher *delivery.Dispatcher, tunnels *tunnel.Server, options Options) ([]runner, error) {
	h := front.Hub
	if !options.API.Enabled() {
		return []runner{unfailing(func(ctx context.Context) { withdrawAPI(ctx, h) })}, nil
	}
	server, err := apiserver.New(apiserver.Inputs{Hub: h, Fleet: front.Fleet, Delivery: dispatcher, Published: tunnels.Open}, options.API)
	if err != nil {
		return nil, err
	}
	front.Rights = server.Rights
	scaling, err := autoscale.New(front)
	if err != nil {
		return nil, err
	}
	server.HandleSnapshots(saved)
	server.HandleStream("fronts", "proxy", scaling.Front)
	server.HandleStream("clusters", "attach", func(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
		tunnels.Attach(w, r, info.Name)
		return nil
	})
	if !h.Hosted { // A hosted hub's metrics APIs are those of its own pods.
		for _, name := range options.MetricsAPIs {
			server.HandleGroup(scaling.MetricsAPI(name))
		}
	}
	return []runner{server.Run, unfailing(scaling.Run)}, nil
}

func withdrawAPI(ctx context.Context, h *hub.Hub) {
	if err := apiserver.Withdraw(ctx, h); err != nil && ctx.Err() == nil {
		logr.FromContextOrDiscard(ctx).Error(err, "An earlier manager's APIServices may remain")
	}
}
