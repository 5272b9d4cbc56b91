package main

import (
	"encoding/json"
	"os"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
)

// A history is all that was seen in a soak. Each list is in the order of its times.
type history struct {
	Wishes    []wish
	Sightings []sighting
	Decisions []decision
	// MilliCPU is the room of each member until Enlarged.
	MilliCPU int64
	Enlarged time.Time
}

// A wish is a user's act, from just before the hub was told of it.
type wish struct {
	At time.Time
	workload
}

// A sighting is a version of a copy, as its member's watch gave it.
type sighting struct {
	At     time.Time
	Member string
	Copy   types.UID
	Life   life
	Image  string
	Gone   bool
	// Replicas are those that the copy asks for, and Ready those of them that serve.
	Replicas, Ready int32
	MilliCPU        int64
	// Job is set for one, and Ran once a pod of it has succeeded.
	Job, Ran bool
	// Binding and Generation are from the stamp.
	Binding    types.UID
	Generation int64
}

// A decision is a generation of a binding. The members show what was done, and decisions why.
type decision struct {
	At         time.Time
	Binding    types.UID
	Name       string
	Generation int64
	Replicas   int32
	Priority   int32
	// Running has the count for each member that is to keep a copy.
	Running map[string]int32
	// Evictions are those that it has suffered, and Victims those that it has asked for.
	Evictions, Victims []v1alpha1.Eviction
}

func sight(member string, object client.Object) sighting {
	stamp := render.StampOn(object)
	s := sighting{Member: member, Copy: object.GetUID(), Binding: stamp.UID, Generation: stamp.Generation}
	var template corev1.PodTemplateSpec
	switch o := object.(type) {
	case *appsv1.Deployment:
		template, s.Replicas, s.Ready = o.Spec.Template, *o.Spec.Replicas, min(*o.Spec.Replicas, o.Status.ReadyReplicas)
	case *batchv1.Job:
		template, s.Replicas, s.Job, s.Ran = o.Spec.Template, o.Status.Active, true, o.Status.Succeeded > 0
	}
	container := template.Spec.Containers[0]
	s.Life, s.Image, s.MilliCPU = lifeOf(&template), container.Image, container.Resources.Requests.Cpu().MilliValue()
	return s
}

func decided(b *v1alpha1.ResourceBinding) decision {
	d := decision{
		Binding: b.UID, Name: b.Name, Generation: b.Generation,
		Replicas: b.Spec.Replicas, Priority: b.Spec.Priority, Running: map[string]int32{}, Evictions: b.Spec.Evictions,
	}
	for _, a := range b.Spec.Clusters {
		if !a.Remove {
			d.Running[a.Name] = a.Running()
		}
	}
	if b.Spec.Nomination != nil {
		for _, v := range b.Spec.Nomination.Victims {
			d.Victims = append(d.Victims, v.Eviction)
		}
	}
	return d
}

func (h history) save(path string) error {
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
