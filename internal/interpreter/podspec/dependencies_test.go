package podspec_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/internal/interpreter/podspec"
)

func TestDependencies(t *testing.T) {
	for name, tc := range map[string]struct {
		spec string
		want []string
	}{
		"nothing":         {`containers: [{env: [{name: A, value: b}]}]`, nil},
		"default account": {`serviceAccountName: default`, nil},
		"account":         {`{serviceAccountName: web, serviceAccount: old}`, []string{"ServiceAccount shop/web"}},
		"older field":     {`serviceAccount: old`, []string{"ServiceAccount shop/old"}},
		"pull secrets":    {`imagePullSecrets: [{name: b}, {name: ""}, {name: a}]`, []string{"Secret shop/a", "Secret shop/b"}},
		"environment": {`
initContainers: [{envFrom: [{configMapRef: {name: a}}, {secretRef: {name: a}}]}]
containers: [{env: [{valueFrom: {configMapKeyRef: {name: b}}}, {valueFrom: {secretKeyRef: {name: a}}}]}]
ephemeralContainers: [{env: [{valueFrom: {secretKeyRef: {name: c}}}]}]`,
			[]string{"ConfigMap shop/a", "ConfigMap shop/b", "Secret shop/a", "Secret shop/c"}},
		"volumes": {`
volumes:
- configMap: {name: a}
- secret: {secretName: a}
- persistentVolumeClaim: {claimName: a}
- projected: {sources: [{configMap: {name: b}}, {secret: {name: b}}, {downwardAPI: {}}]}
- emptyDir: {}`,
			[]string{"ConfigMap shop/a", "ConfigMap shop/b", "PersistentVolumeClaim shop/a", "Secret shop/a", "Secret shop/b"}},
		"drivers": {`
volumes:
- csi: {nodePublishSecretRef: {name: a}}
- csi: {}
- azureFile: {secretName: b}
- cephfs: {secretRef: {name: c}}
- cinder: {secretRef: {name: d}}
- flexVolume: {secretRef: {name: e}}
- iscsi: {secretRef: {name: f}}
- rbd: {secretRef: {name: g}}
- scaleIO: {secretRef: {name: h}}
- storageos: {secretRef: {name: i}}`,
			[]string{"Secret shop/a", "Secret shop/b", "Secret shop/c", "Secret shop/d", "Secret shop/e", "Secret shop/f", "Secret shop/g", "Secret shop/h", "Secret shop/i"}},
	} {
		t.Run(name, func(t *testing.T) {
			var spec corev1.PodSpec
			if err := yaml.UnmarshalStrict([]byte(tc.spec), &spec); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, ref := range podspec.Dependencies(&spec, "shop") {
				got = append(got, ref.String())
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
