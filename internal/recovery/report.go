package recovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// State is what has become of an object.
type State string

const (
	// Resumed is delivered again, from where it runs.
	Resumed State = "Resumed"
	// Held differs from its copies, which are left as they are.
	Held State = "Held"
	// Stray has copies, and nothing on the hub places it.
	Stray State = "Stray"
	// Suspended is on the hub and runs nowhere, and is kept from being placed.
	Suspended State = "Suspended"
)

// Report is the result of Finish. Fields are only ever added.
type Report struct {
	// Complete is set once no copy is held or a stray.
	Complete bool      `json:"complete"`
	Objects  []Outcome `json:"objects"`
}

// Outcome is that for one object.
type Outcome struct {
	// Object is the one on the hub, or a stray's copy.
	Object v1alpha1.ObjectReference `json:"object"`
	State  State                    `json:"state"`
	// Clusters are those that have a copy.
	Clusters []string `json:"clusters,omitempty"`
	// Updated is set if the hub's object has taken its count or content from them.
	Updated bool `json:"updated,omitempty"`
	// Causes say why it is held.
	Causes []string `json:"causes,omitempty"`

	binding types.NamespacedName
}

func (r *Report) conclude() {
	r.Objects = append([]Outcome{}, r.Objects...) // Not null, in JSON.
	slices.SortFunc(r.Objects, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Object.String(), b.Object.String()))
	})
	r.Complete = r.Count(Held)+r.Count(Stray) == 0
}

// Count returns how many objects are in a state.
func (r *Report) Count(state State) (n int) {
	for _, o := range r.Objects {
		if o.State == state {
			n++
		}
	}
	return n
}

// Text lists the objects that were not simply resumed, and says what to do about them.
func (r *Report) Text() string {
	var table terminal.Table
	table.Row("OBJECT", "STATE", "CLUSTERS")
	var text string
	for _, o := range r.Objects {
		if o.State == Resumed && !o.Updated {
			continue
		}
		table.Row(o.Object.String(), string(o.State), cmp.Or(strings.Join(o.Clusters, ", "), "-"))
		if o.Updated {
			table.Note("brought up to what the members run")
		}
		for _, cause := range o.Causes {
			table.Note(strings.TrimLeft(strings.TrimPrefix(cause, o.Object.String()), ": "))
		}
	}
	if slices.ContainsFunc(r.Objects, func(o Outcome) bool { return o.State != Resumed || o.Updated }) {
		text = table.String() + "\n"
	}
	text += fmt.Sprintf("%d resumed\n", r.Count(Resumed))
	for _, advice := range []struct {
		state State
		text  string
	}{
		{Held, "held: apply the manifests that match, or add --from-members, and finish again; `atoll adopt --from-hub` rolls one back instead"},
		{Stray, "stray: apply its manifests, `atoll adopt` it or delete it in the members, and finish again"},
		{Suspended, "suspended, since no member has a copy: delete it from the hub, or let it run with `atoll resume`"},
	} {
		if n := r.Count(advice.state); n > 0 {
			text += fmt.Sprintf("%d %s\n", n, advice.text)
		}
	}
	return text
}
