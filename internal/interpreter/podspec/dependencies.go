// Package podspec finds the objects that a pod cannot start without.
package podspec

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Dependencies returns the ConfigMaps, Secrets, PersistentVolumeClaims and
// ServiceAccount that a pod names, once each, by kind and then by name. The
// default ServiceAccount is left out, since every namespace has its own.
func Dependencies(spec *corev1.PodSpec, namespace string) []v1alpha1.ObjectReference {
	w := walk{namespace: namespace}
	for i := range spec.Volumes {
		w.volume(&spec.Volumes[i].VolumeSource)
		w.driverSecret(&spec.Volumes[i].VolumeSource)
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		w.environment(c.Env, c.EnvFrom)
	}
	for _, c := range spec.EphemeralContainers {
		w.environment(c.Env, c.EnvFrom)
	}
	for _, secret := range spec.ImagePullSecrets {
		w.add("Secret", secret.Name)
	}
	if account := cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount); account != "default" {
		w.add("ServiceAccount", account)
	}
	slices.SortFunc(w.found, func(a, b v1alpha1.ObjectReference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(w.found)
}

type walk struct {
	namespace string
	found     []v1alpha1.ObjectReference
}

func (w *walk) add(kind, name string) {
	if name != "" {
		w.found = append(w.found, v1alpha1.ObjectReference{APIVersion: "v1", Kind: kind, Namespace: w.namespace, Name: name})
	}
}

func (w *walk) environment(env []corev1.EnvVar, from []corev1.EnvFromSource) {
	for _, v := range env {
		if v.ValueFrom == nil {
			continue
		}
		if ref := v.ValueFrom.ConfigMapKeyRef; ref != nil {
			w.add("ConfigMap", ref.Name)
		}
		if ref := v.ValueFrom.SecretKeyRef; ref != nil {
			w.add("Secret", ref.Name)
		}
	}
	for _, source := range from {
		if source.ConfigMapRef != nil {
			w.add("ConfigMap", source.ConfigMapRef.Name)
		}
		if source.SecretRef != nil {
			w.add("Secret", source.SecretRef.Name)
		}
	}
}

func (w *walk) volume(v *corev1.VolumeSource) {
	switch {
	case v.ConfigMap != nil:
		w.add("ConfigMap", v.ConfigMap.Name)
	case v.Secret != nil:
		w.add("Secret", v.Secret.SecretName)
	case v.PersistentVolumeClaim != nil:
		w.add("PersistentVolumeClaim", v.PersistentVolumeClaim.ClaimName)
	case v.AzureFile != nil:
		w.add("Secret", v.AzureFile.SecretName)
	case v.Projected != nil:
		for _, source := range v.Projected.Sources {
			if source.ConfigMap != nil {
				w.add("ConfigMap", source.ConfigMap.Name)
			}
			if source.Secret != nil {
				w.add("Secret", source.Secret.Name)
			}
		}
	}
}

// driverSecret adds the credentials with which a storage driver mounts a volume.
func (w *walk) driverSecret(v *corev1.VolumeSource) {
	var ref *corev1.LocalObjectReference
	switch {
	case v.CSI != nil:
		ref = v.CSI.NodePublishSecretRef
	case v.CephFS != nil:
		ref = v.CephFS.SecretRef
	case v.Cinder != nil:
		ref = v.Cinder.SecretRef
	case v.FlexVolume != nil:
		ref = v.FlexVolume.SecretRef
	case v.ISCSI != nil:
		ref = v.ISCSI.SecretRef
	case v.RBD != nil:
		ref = v.RBD.SecretRef
	case v.ScaleIO != nil:
		ref = v.ScaleIO.SecretRef
	case v.StorageOS != nil:
		ref = v.StorageOS.SecretRef
	}
	if ref != nil {
		w.add("Secret", ref.Name)
	}
}
