package render

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Stamp says who wrote a copy, and when. A part that is missing or unreadable is zero.
type Stamp struct {
	Hub        string
	Binding    types.NamespacedName
	UID        types.UID
	Created    time.Time
	Generation int64
	Digest     string
	// RecoveredFrom is the hub that wrote a copy which a recovery has claimed. Put leaves it to the recovery.
	RecoveredFrom string
}

// StampFor returns the stamp that a binding puts on its copies, less the digest.
func StampFor(hub string, binding metav1.Object) Stamp {
	return Stamp{
		Hub:        hub,
		Binding:    types.NamespacedName{Namespace: binding.GetNamespace(), Name: binding.GetName()},
		UID:        binding.GetUID(),
		Created:    binding.GetCreationTimestamp().Time,
		Generation: binding.GetGeneration(),
	}
}

// StampOn reads an object's stamp.
func StampOn(object metav1.Object) Stamp {
	annotations := object.GetAnnotations()
	s := Stamp{
		Hub:    object.GetLabels()[v1alpha1.HubLabel],
		UID:    types.UID(annotations[v1alpha1.BindingUIDAnnotation]),
		Digest: annotations[v1alpha1.DigestAnnotation],

		RecoveredFrom: annotations[v1alpha1.RecoveredFromAnnotation],
	}
	s.Binding.Namespace, s.Binding.Name, _ = strings.Cut(annotations[v1alpha1.BindingAnnotation], "/")
	s.Created, _ = time.Parse(time.RFC3339, annotations[v1alpha1.BindingCreatedAnnotation])
	s.Generation, _ = strconv.ParseInt(annotations[v1alpha1.GenerationAnnotation], 10, 64)
	return s
}

// Put writes the stamp on an object.
func (s Stamp) Put(object metav1.Object) {
	object.SetLabels(merged(object.GetLabels(), map[string]string{v1alpha1.HubLabel: s.Hub}))
	object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{
		v1alpha1.BindingAnnotation:        s.Binding.String(),
		v1alpha1.BindingUIDAnnotation:     string(s.UID),
		v1alpha1.BindingCreatedAnnotation: s.Created.UTC().Format(time.RFC3339),
		v1alpha1.GenerationAnnotation:     strconv.FormatInt(s.Generation, 10),
		v1alpha1.DigestAnnotation:         s.Digest,
	}))
}

// Owns reports whether a copy that bears the other stamp was written by this
// binding, or by another of its name on this hub. The UID vouches for a copy
// that has lost a part of its stamp.
func (s Stamp) Owns(other Stamp) bool {
	if s.UID == other.UID && other.Binding == (types.NamespacedName{}) {
		other.Binding = s.Binding
	}
	return s.Binding == other.Binding && (s.Hub == other.Hub || other.Hub == "" && s.UID == other.UID)
}

// Wrote reports whether the other stamp is whole, and from some generation of this very binding.
func (s Stamp) Wrote(other Stamp) bool {
	return s.Hub == other.Hub && s.Binding == other.Binding && s.UID == other.UID && s.Created.Equal(other.Created) && other.Generation > 0
}

// Before reports whether the other stamp comes from a later state of the hub
// than this one. A stamp without a generation is later than none, and one that a
// recovery has claimed may be later than any.
func (s Stamp) Before(other Stamp) bool {
	if other.RecoveredFrom != "" {
		return true
	}
	if s.UID == other.UID {
		return s.Generation < other.Generation
	}
	return other.Generation > 0 && s.Created.Before(other.Created)
}

// ID identifies the binding and generation that the stamp names. A recovery's claim stands in for the latter.
func (s Stamp) ID() string {
	if s.RecoveredFrom != "" {
		return fmt.Sprintf("%s/claimed", s.UID)
	}
	return fmt.Sprintf("%s/%d", s.UID, s.Generation)
}

func merged(base, overlay map[string]string) map[string]string {
	out := make(map[string]string, len(base)+len(overlay))
	maps.Copy(out, base)
	maps.Copy(out, overlay)
	return out
}
