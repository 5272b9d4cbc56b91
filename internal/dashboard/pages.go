package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/dashboard/live"
	"github.com/atoll-fleet/atoll/internal/dashboard/view"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

// clusterScope stands in a path for the namespace of an object that has none.
const clusterScope = "-"

// A page fills in its part of a frame, and never waits.
type page func(*view.State, *view.Frame)

// pages has, for each path, what opens its page for as long as a request lasts.
func (s *server) pages() map[string]func(*http.Request) page {
	return map[string]func(*http.Request) page{
		"/{$}": func(*http.Request) page {
			return func(state *view.State, f *view.Frame) { f.Fleet = state.Fleet(s.capacity.Current(state.Standing())) }
		},
		"/workloads": func(r *http.Request) page {
			return func(state *view.State, f *view.Frame) { f.Workloads = state.Workloads(r.URL.Query()) }
		},
		"/workloads/{namespace}/{kind}/{name}": s.workload,
		"/clusters/{name}": func(r *http.Request) page {
			return func(state *view.State, f *view.Frame) {
				f.Cluster, f.Gap = state.Cluster(r.PathValue("name"), r.URL.Query(), s.snapshot.Peek(state.Standing()))
			}
		},
		"/policies": func(r *http.Request) page {
			return func(state *view.State, f *view.Frame) { f.Policies = state.Policies(r.URL.Query()) }
		},
		"/queue": func(r *http.Request) page {
			return func(state *view.State, f *view.Frame) {
				var taken *snapshot.Snapshot
				if state.Shell.Waiting > 1 { // It serves only to order them.
					taken = s.snapshot.Peek(state.Standing()).Value
				}
				f.Queue = state.Queue(r.URL.Query(), taken)
			}
		},
		"/what-if": s.whatIf,
		"/rebalance": func(r *http.Request) page {
			return func(state *view.State, f *view.Frame) {
				f.Rebalance = state.Rebalance(r.URL.Query(), s.snapshot.Peek(state.Standing()))
			}
		},
	}
}

// stream sends a line of JSON whenever the page changes, and an empty line, as a sign of life, whenever it might have.
func (s *server) stream(open func(*http.Request) page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		fill := open(r)
		for sent := []byte(nil); ; {
			state, changed := s.hub.State()
			frame := view.Frame{Shell: state.Shell}
			fill(state, &frame)
			line, err := json.Marshal(frame)
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			if bytes.Equal(line, sent) {
				line = nil
			} else {
				sent = line
			}
			if _, err := w.Write(append(line, '\n')); err != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
			select {
			case <-r.Context().Done():
				return
			case <-changed:
			}
		}
	})
}

func (s *server) whatIf(r *http.Request) page {
	query := r.URL.Query()
	outage := whatif.Outage{Clusters: query["cluster"], Regions: query["region"]}
	simulation := fromSnapshot(r.Context(), s.hub, func(ctx context.Context, taken *snapshot.Snapshot) (*whatif.Simulation, error) {
		return whatif.Simulate(ctx, taken, outage)
	})
	return func(state *view.State, f *view.Frame) {
		var taken view.Answer[snapshot.Snapshot]
		if !state.SeesClusters() {
			taken = s.snapshot.Peek(state.Standing())
		}
		var simulated view.Answer[whatif.Simulation]
		if len(outage.Clusters)+len(outage.Regions) > 0 {
			simulated = simulation.Current(state.Standing())
		}
		f.WhatIf = state.WhatIf(query, taken, simulated)
	}
}

func (s *server) workload(r *http.Request) page {
	ctx, namespace := r.Context(), r.PathValue("namespace")
	if namespace == clusterScope {
		namespace = ""
	}
	var source *live.Slow[unstructured.Unstructured]
	var explanation *live.Slow[whatif.Explanation]
	manifests := map[string]*live.Slow[view.Manifest]{}
	return func(state *view.State, f *view.Frame) {
		var row *view.Row
		if row, f.Gap = state.Find(namespace, r.PathValue("kind"), r.PathValue("name")); row == nil {
			return
		}
		ref := row.Object
		if source == nil {
			source = live.NewSlow(ctx, s.hub, func(ctx context.Context) (*unstructured.Unstructured, error) {
				return fleet.ReadObject(ctx, s.hub.Client, ref)
			})
			explanation = fromSnapshot(ctx, s.hub, func(ctx context.Context, taken *snapshot.Snapshot) (*whatif.Explanation, error) {
				return whatif.Explain(ctx, taken, ref.GroupVersionKind().GroupKind().String(), ref.Namespace, ref.Name)
			})
		}
		w := state.Workload(row, source.Peek(row.Version()))
		f.Workload, w.Explanation = w, explanation.Peek(row.Decision()+state.Standing())
		if len(w.Members) == 0 {
			return
		}
		w.Member = w.Members[max(0, slices.Index(w.Members, r.URL.Query().Get("member")))]
		if manifests[w.Member] == nil {
			manifests[w.Member] = s.manifest(ctx, ref, w.Member)
		}
		w.Manifest = manifests[w.Member].Peek(row.Version())
	}
}

func (s *server) manifest(ctx context.Context, ref v1alpha1.ObjectReference, member string) *live.Slow[view.Manifest] {
	return live.NewSlow(ctx, s.hub, func(ctx context.Context) (*view.Manifest, error) {
		work, err := s.hub.Work(ctx, render.BindingKey(ref), member)
		if err != nil {
			return nil, err
		}
		return view.NewManifest(work)
	})
}
