package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const manyClusters, manyWorkloads = 100, 5000

// usable resolves, once every cluster has been painted, to the milliseconds since the navigation began.
const usable = `new Promise(done => {
	const look = () => document.querySelectorAll('article.member').length >= %d ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
	requestAnimationFrame(look);
})`

// BenchmarkLargeFleet fills the hub with copies of a real registration, workload and binding. No
// member stands behind them, so the manager is stopped first.
func BenchmarkLargeFleet(b *testing.B) {
	awaitReady(b, "mover")
	for _, part := range []string{sandbox.Dashboard, sandbox.Prometheus, sandbox.Manager} {
		must(b, fleet.Stop(b.Context(), part))
	}
	multiply(b, manyWorkloads, "globalworkload mover", renameWorkload)
	multiply(b, manyWorkloads, "resourcebinding "+kubectl(b, `get resourcebindings -o jsonpath={.items[?(@.spec.source.name=="mover")].metadata.name}`), renameWorkload)
	multiply(b, manyClusters, "clusterregistration region-a", func(i int) *strings.Replacer {
		return strings.NewReplacer("region-a", fmt.Sprint("cluster-", i), "us-west", fmt.Sprint("region-", i%10))
	})

	b.Run("Start", func(b *testing.B) {
		for b.Loop() {
			_, stop := serve(b, fleet.Kubeconfig(sandbox.Hub))
			stop()
		}
	})
	b.Run("FirstPage", func(b *testing.B) {
		s, _ := serve(b, fleet.Kubeconfig(sandbox.Hub))
		var sum, worst float64
		browser := newTab(b, s)
		for b.Loop() {
			browser.do(chromedp.Navigate("about:blank"))
			took := evaluate[float64](browser.open("/"), fmt.Sprintf(usable, manyClusters))
			sum, worst = sum+took, max(worst, took)
		}
		browser.sees(".tallies", `/ 5,0\d\d workloads`)
		b.ReportMetric(sum/float64(b.N)*float64(time.Millisecond), "ns/op")
		b.ReportMetric(worst, "worst-ms")
	})
}

func renameWorkload(i int) *strings.Replacer {
	return strings.NewReplacer("mover", fmt.Sprint("web-", i), "region-a", fmt.Sprint("cluster-", i%manyClusters), "region-b", fmt.Sprint("cluster-", (i+1)%manyClusters))
}

func multiply(b *testing.B, copies int, original string, rename func(int) *strings.Replacer) {
	config, err := fleet.RESTConfig(sandbox.Hub)
	must(b, err)
	hub, err := client.New(config, client.Options{})
	must(b, err)
	text := kubectl(b, "get -o json --show-managed-fields "+original)
	group, ctx := errgroup.WithContext(b.Context())
	group.SetLimit(8)
	for i := range copies {
		group.Go(func() error { return create(ctx, hub, rename(i).Replace(text)) })
	}
	must(b, group.Wait())
}

func create(ctx context.Context, hub client.Client, text string) error {
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal([]byte(text), object); err != nil {
		return err
	}
	status := object.Object["status"]
	object.SetResourceVersion("")
	object.SetOwnerReferences(nil)
	if err := hub.Create(ctx, object); err != nil {
		return err
	}
	object.Object["status"] = status
	return hub.Status().Update(ctx, object)
}
