package resize

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Align has a held workload's controller take the pods that run for those of its new template, so that it replaces none
// when the hold ends. Only requests are passed off: any other edit is rolled out as usual. It reports whether the controller has seen that.
func (m Member) Align(ctx context.Context, ref v1alpha1.WorkloadReference, requests []v1alpha1.AdjustedRequest) (aligned bool, _ error) {
	if ref.Kind == "StatefulSet" {
		return m.relabelPods(ctx, ref, requests)
	}
	return m.editReplicaSets(ctx, ref, requests)
}

func selecting(selector *metav1.LabelSelector) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(selector)}
}

// editReplicaSets relies on a Deployment finding its ReplicaSet by the template, and not by the hash in its name.
func (m Member) editReplicaSets(ctx context.Context, ref v1alpha1.WorkloadReference, requests []v1alpha1.AdjustedRequest) (bool, error) {
	d, err := m.apps.Deployments(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	replicaSets := m.apps.ReplicaSets(ref.Namespace)
	list, err := replicaSets.List(ctx, selecting(d.Spec.Selector))
	if err != nil {
		return false, err
	}
	owned := slices.DeleteFunc(list.Items, func(rs appsv1.ReplicaSet) bool { return !metav1.IsControlledBy(&rs, d) })
	idle := func(rs appsv1.ReplicaSet) bool { return ptr.Deref(rs.Spec.Replicas, 1) == 0 && rs.Status.Replicas == 0 }
	at := slices.IndexFunc(owned, func(rs appsv1.ReplicaSet) bool {
		return !idle(rs) && becomes(rs.Spec.Template, requests, d.Spec.Template)
	})
	if at < 0 {
		return true, nil
	}

	// An older ReplicaSet with the very same template would be preferred. As history it is redundant.
	for _, rs := range owned {
		if idle(rs) && becomes(rs.Spec.Template, nil, d.Spec.Template) {
			return false, replicaSets.Delete(ctx, rs.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &rs.UID, ResourceVersion: &rs.ResourceVersion}})
		}
	}
	active := &owned[at]
	if !becomes(active.Spec.Template, nil, d.Spec.Template) {
		_, err := edit(ctx, replicaSets, active, func() { setRequests(&active.Spec.Template.Spec, requests) })
		return false, err
	}
	return d.Status.ObservedGeneration == d.Generation && d.Status.UpdatedReplicas == active.Status.Replicas, nil
}

// becomes reports whether some requests are all that one template lacks of another.
func becomes(from corev1.PodTemplateSpec, requests []v1alpha1.AdjustedRequest, to corev1.PodTemplateSpec) bool {
	from, to = *from.DeepCopy(), *to.DeepCopy()
	setRequests(&from.Spec, requests)
	delete(from.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	delete(to.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return equality.Semantic.DeepEqual(from, to)
}

// relabelPods relies on a StatefulSet telling a pod's revision by a label alone.
func (m Member) relabelPods(ctx context.Context, ref v1alpha1.WorkloadReference, requests []v1alpha1.AdjustedRequest) (bool, error) {
	s, err := m.apps.StatefulSets(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil || s.Status.ObservedGeneration != s.Generation {
		return false, err
	}
	pods := m.core.Pods(ref.Namespace)
	list, err := pods.List(ctx, selecting(s.Spec.Selector))
	if err != nil {
		return false, err
	}
	var updated int32
	current := map[string]bool{s.Status.UpdateRevision: true}
	for i := range list.Items {
		pod := &list.Items[i]
		if !metav1.IsControlledBy(pod, s) || pod.DeletionTimestamp != nil {
			continue
		}
		revision := pod.Labels[appsv1.StatefulSetRevisionLabel]
		if _, known := current[revision]; !known {
			if current[revision], err = m.revisionBecomes(ctx, s, revision, requests); err != nil {
				return false, err
			}
		}
		if !current[revision] {
			continue
		}
		if updated++; revision != s.Status.UpdateRevision {
			if _, err := edit(ctx, pods, pod, func() { pod.Labels[appsv1.StatefulSetRevisionLabel] = s.Status.UpdateRevision }); err != nil {
				return false, err
			}
		}
	}
	return s.Status.UpdatedReplicas >= updated, nil
}

func (m Member) revisionBecomes(ctx context.Context, s *appsv1.StatefulSet, name string, requests []v1alpha1.AdjustedRequest) (bool, error) {
	if name == "" {
		return false, nil
	}
	revision, err := m.apps.ControllerRevisions(s.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	var saved appsv1.StatefulSet
	if err := json.Unmarshal(revision.Data.Raw, &saved); err != nil {
		return false, fmt.Errorf("reading the ControllerRevision %s: %w", name, err)
	}
	return becomes(saved.Spec.Template, requests, s.Spec.Template), nil
}
