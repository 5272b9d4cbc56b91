package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	namespace   = "soak"
	lifeLabel   = "soak.atoll.io/life"
	maxReplicas = 7

	batch, urgent = "batch", "urgent"
)

type workloadKind string

const (
	globalWorkload workloadKind = "global"
	deployment     workloadKind = "deployment"
	job            workloadKind = "job"
)

// A life tells a workload from others that have had its name. Its pods bear it as a label.
type life string

func lifeOf(object metav1.Object) life { return life(object.GetLabels()[lifeLabel]) }

// A workload is what a user asks for.
type workload struct {
	Kind     workloadKind
	Name     string
	Life     life
	Replicas int32
	Version  int
	MilliCPU int64
	Class    string
	Strategy v1alpha1.PlacementStrategy
	// Shunned is a region that a GlobalWorkload keeps out of, or empty.
	Shunned string
	Deleted bool
}

func drawWorkload(random *rand.Rand, kind workloadKind, name string, number int) workload {
	w := workload{
		Kind: kind, Name: name, Life: life(fmt.Sprintf("%s.%d", name, number)), Replicas: 1 + random.Int32N(maxReplicas),
		MilliCPU: 500 << random.IntN(3), Class: []string{batch, "", urgent}[random.IntN(3)],
		Strategy: []v1alpha1.PlacementStrategy{v1alpha1.Spread, v1alpha1.Spread, v1alpha1.BinPack}[random.IntN(3)],
	}
	if kind == job {
		w.Replicas = 1
	}
	return w
}

func regions() (all []string) {
	for _, m := range sandbox.DefaultMembers(memberCount) {
		all = append(all, m.Region)
	}
	return all
}

func (w workload) image() string { return fmt.Sprintf("app:%d", w.Version) }

func (w workload) object() client.Object {
	labels := map[string]string{"app": w.Name, lifeLabel: string(w.Life)}
	meta := metav1.ObjectMeta{Namespace: namespace, Name: w.Name, Labels: labels}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
		PriorityClassName: w.Class,
		Containers: []corev1.Container{{Name: "main", Image: w.image(), Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(w.MilliCPU, resource.DecimalSI)},
		}}},
	}}
	switch w.Kind {
	case globalWorkload:
		spec := v1alpha1.GlobalWorkloadSpec{Template: &template, Replicas: &w.Replicas, Placement: hasty()}
		spec.PlacementStrategy = w.Strategy
		spec.RegionPreference = slices.DeleteFunc(regions(), func(region string) bool { return region == w.Shunned })
		return &v1alpha1.GlobalWorkload{ObjectMeta: meta, Spec: spec}
	case deployment:
		selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.Name}}
		return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: &w.Replicas, Selector: selector, Template: template}}
	}
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{Template: template}}
}

// hasty has timers so short that faults of seconds lead to moves.
func hasty() v1alpha1.Placement {
	after := func(length time.Duration) v1alpha1.Trigger {
		return v1alpha1.Trigger{After: &metav1.Duration{Duration: length}}
	}
	return v1alpha1.Placement{
		Failover:   &v1alpha1.Failover{Trigger: after(2 * time.Second), PreemptAfter: after(5 * time.Second).After},
		Failback:   new(after(time.Second / 2)),
		Reschedule: &v1alpha1.Reschedule{Trigger: after(10 * time.Second)},
	}
}

// furniture is what the hub needs before the first workload.
func furniture() []client.Object {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: "all"}
	return []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: batch}, Value: -10},
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: urgent}, Value: 1000},
		&v1alpha1.FleetQuota{ObjectMeta: meta, Spec: v1alpha1.FleetQuotaSpec{AllowedPriorityClasses: []string{urgent}}},
		&v1alpha1.PropagationPolicy{ObjectMeta: meta, Spec: v1alpha1.PropagationPolicySpec{
			ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment"}, {APIVersion: "batch/v1", Kind: "Job"}},
			Placement:         hasty(),
		}},
	}
}
