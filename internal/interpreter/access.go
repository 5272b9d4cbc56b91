package interpreter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

type secret struct{ plain }

// Manifest sends a service account's token Secret empty, for each member to fill in.
func (secret) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	if isToken(manifest) {
		dropKeys(manifest.Object, "data", corev1.ServiceAccountTokenKey, corev1.ServiceAccountRootCAKey, corev1.ServiceAccountNamespaceKey)
		dropAnnotations(manifest, corev1.ServiceAccountUIDKey)
		dropLabels(manifest, "kubernetes.io/legacy-token-last-used", "kubernetes.io/legacy-token-invalid-since")
	}
	return manifest, nil
}

// Dependencies names a token's account, without which a member deletes the Secret.
func (secret) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	account := manifest.GetAnnotations()[corev1.ServiceAccountNameKey]
	if !isToken(manifest) || account == "" {
		return nil, nil
	}
	return []Dependency{neighbor(manifest, "ServiceAccount", account)}, nil
}

func isToken(secret *unstructured.Unstructured) bool {
	return at[string](secret.Object, "type") == string(corev1.SecretTypeServiceAccountToken)
}

type serviceAccount struct{ plain }

// Manifest lists only the Secrets that users listed. Each member adds its own beside them.
func (serviceAccount) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	author, err := authorshipOf(source)
	if err != nil {
		return nil, err
	}
	manifest := portable(source)
	dropItems(manifest.Object, "secrets", func(secret map[string]any) bool { return !author.byUser("secrets", keyed(secret, "name")) })
	return manifest, nil
}

func (serviceAccount) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	return secretsNamedBy(manifest, itemsAt(manifest.Object, "imagePullSecrets"), "name"), nil
}

type clusterRole struct{ plain }

// Manifest leaves the rules of an aggregated role for each member to gather.
func (clusterRole) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	if manifest.Object["aggregationRule"] != nil {
		delete(manifest.Object, "rules")
	}
	return manifest, nil
}

// neighbor names an object of the core group in a manifest's namespace.
func neighbor(manifest *unstructured.Unstructured, kind, name string) Dependency {
	return Dependency{ObjectReference: v1alpha1.ObjectReference{APIVersion: "v1", Kind: kind, Namespace: manifest.GetNamespace(), Name: name}}
}

// secretsNamedBy returns the Secrets that a field of some items names, each once.
func secretsNamedBy(manifest *unstructured.Unstructured, items []map[string]any, field string) []Dependency {
	var secrets []Dependency
	for _, item := range items {
		if secret := neighbor(manifest, "Secret", at[string](item, field)); secret.Name != "" && !slices.Contains(secrets, secret) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}
