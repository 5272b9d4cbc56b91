package delivery

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

// Preview returns what a member is sent for a binding, by the steps that a write takes.
func (d *Dispatcher) Preview(binding *v1alpha1.ResourceBinding, assignment v1alpha1.Assignment) (*unstructured.Unstructured, error) {
	spec := &binding.Spec
	j := &job{
		lane: &lane{Dispatcher: d, cluster: assignment.Name}, key: client.ObjectKeyFromObject(binding), binding: binding, assignment: assignment,
		state: d.fleet.State(assignment.Name), kind: d.kinds.Get(spec.Target.GroupVersionKind()),
	}
	var available bool
	switch j.manifest, available = d.revisions.Get(j.key, spec.RevisionOf(assignment)); {
	case j.state == nil:
		return nil, errors.New("the member is not registered")
	case spec.Released:
		return nil, errors.New("nothing selects the source, so its copy is left as it is")
	case spec.Finished != nil:
		return nil, errors.New("it has finished, and is never sent again")
	case !available:
		return nil, errors.New("the revision that was decided on is not at hand")
	}
	found := j.cached()
	want, err := j.want(found)
	if err != nil {
		return nil, err
	}
	stamp := d.stampOf(binding)
	stamp.Digest = want.Digest
	if found != nil && found.Stamp.Digest == want.Digest && stamp.Wrote(found.Stamp) {
		stamp = found.Stamp // A later generation of the binding had nothing new for this member.
	}
	stamp.Put(want.Object)
	return want.Object, nil
}

// cached returns the binding's own copy as last seen, or nil.
func (j *job) cached() *members.Copy {
	if j.state.Session == nil {
		return nil
	}
	copies, err := j.state.Session.Copies(j.binding.Spec.Target.GroupVersionKind())
	if err != nil {
		return nil
	}
	if found, _ := copies.Get(j.binding.Spec.Target, ""); j.owns(found) {
		return found
	}
	return nil
}
