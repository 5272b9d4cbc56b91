package delivery

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

// wanted is a work with the values that its live copy keeps. The digest is still
// the work's, so a kept value that changes is no reason to write.
type wanted struct {
	render.Work
	// retained are the paths of those values.
	retained []string
}

// lost returns the paths that have drifted. Others may own the retained ones.
func (w wanted) lost(found *members.Copy) []string {
	return slices.DeleteFunc(lostFields(w.Object, found.Managers), func(path string) bool { return slices.Contains(w.retained, path) })
}

func (j *job) memberScales() bool {
	return j.binding.Spec.ReplicaOwner == v1alpha1.ReplicasByMember && !j.binding.Spec.Whole
}

// render returns the member's work. Where the member owns the replica count, its
// share is only for a first copy, and is left out of the digest.
func (j *job) render() (render.Work, error) {
	if j.kind.Err != nil {
		return render.Work{}, j.kind.Err
	}
	if spare := j.rendered; spare.Object != nil {
		j.rendered = render.Work{}
		return spare, nil
	}
	work, err := render.For(j.manifest, j.kind, &j.binding.Spec, j.state.Variables())
	if err != nil || !j.memberScales() {
		return work, err
	}
	unscaled, err := j.kind.Revise(work.Object, 0)
	if err != nil {
		return work, err
	}
	frozen, err := render.NewManifest(unscaled)
	work.Digest = frozen.Revision
	return work, err
}

// want returns what to write over a copy, which may be nil.
func (j *job) want(found *members.Copy) (wanted, error) {
	work, err := j.render()
	if err != nil || found == nil {
		return wanted{Work: work}, err
	}
	live, err := found.Object()
	if err != nil {
		return wanted{}, err
	}
	base, kept := work.Object, work.Object
	if j.memberScales() {
		count, ok := j.replicasOf(live)
		if !ok {
			return wanted{}, errors.New("the copy's replica count, which is the member's, cannot be read")
		}
		if kept, err = j.kind.Revise(kept, count); err != nil {
			return wanted{}, err
		}
		// Set against another count, the field shows as retained even when it equals the share.
		if base, err = j.kind.Revise(base, count^1); err != nil {
			return wanted{}, err
		}
	}
	if kept, err = j.kind.Retain(kept, live); err != nil || kept == base {
		return wanted{Work: work}, err
	}

	w := wanted{Work: render.Work{Object: kept, Digest: work.Digest}}
	before := leaves(base.Object)
	for path, value := range leaves(kept.Object) {
		if before[path] != value {
			w.retained = append(w.retained, path)
		}
	}
	return w, nil
}

// leaves maps the path of each scalar in a JSON value to its encoding.
func leaves(value any) map[string]string {
	found := map[string]string{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				visit(path+"."+key, child)
			}
		case []any:
			for i, child := range value {
				visit(path+"["+strconv.Itoa(i)+"]", child)
			}
		default:
			found[path] = encode(value)
		}
	}
	visit("", value)
	return found
}

// ownerHint says how to end a fight over the replica count, which is nearly always with a member's HPA.
func (j *job) ownerHint(drift string) string {
	if j.binding.Spec.Policy == nil || !strings.HasSuffix(drift, ".spec.replicas") {
		return ""
	}
	return "; the hub owns the replica count, unless the policy sets replicaOwner: Member"
}
