package interpreter

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestManifest(t *testing.T) {
	wrote := func(manager, set string) string {
		return `{manager: ` + manager + `, operation: Update, fieldsType: FieldsV1, fieldsV1: {` + set + `}}`
	}
	byUser := func(set string) string { return `metadata: {managedFields: [` + wrote("kubectl", set) + `]}, ` }
	const allocated = `spec: {type: LoadBalancer, clusterIP: 10.96.0.9, clusterIPs: [10.96.0.9], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack,
		healthCheckNodePort: 30001, ports: [{port: 53, protocol: TCP, nodePort: 30053}, {port: 53, protocol: UDP, nodePort: 30054}]}`
	const jobLabels = `app: a, job-name: web, controller-uid: u, batch.kubernetes.io/job-name: web, batch.kubernetes.io/controller-uid: u`

	for _, c := range []struct{ name, kind, source, want string }{
		{"bookkeeping and tracking marks", "ConfigMap", `data: {a: b}, status: {x: 1}, metadata: {uid: u, resourceVersion: "7", generation: 2,
			generateName: w, creationTimestamp: "2026-01-01T00:00:00Z", finalizers: [f], ownerReferences: [{name: o}],
			labels: {app.kubernetes.io/instance: shop, app.kubernetes.io/managed-by: Helm, atoll.io/hub: h, kustomize.toolkit.fluxcd.io/name: k, applyset.kubernetes.io/part-of: s},
			annotations: {note: hi, meta.helm.sh/release-name: r, argocd.argoproj.io/tracking-id: i, kubectl.kubernetes.io/last-applied-configuration: "{}", atoll.io/x: z}}`,
			`data: {a: b}, metadata: {labels: {app.kubernetes.io/instance: shop, app.kubernetes.io/managed-by: Helm}, annotations: {note: hi}}`},
		{"a template keeps its marks and its empty objects", "Deployment",
			`metadata: {annotations: {deployment.kubernetes.io/revision: "3"}}, spec: {replicas: 2, template: {metadata: {creationTimestamp: null, labels: {atoll.io/a: b}}, spec: {volumes: [{emptyDir: {}}]}}}`,
			`spec: {replicas: 2, template: {metadata: {labels: {atoll.io/a: b}}, spec: {volumes: [{emptyDir: {}}]}}}`},
		{"a custom kind keeps its nulls", "Widget", `spec: {values: {a: null}, template: {metadata: {creationTimestamp: null}}}`, `spec: {values: {a: null}, template: {metadata: {}}}`},
		{"claim templates", "StatefulSet", `spec: {volumeClaimTemplates: [{metadata: {name: d, creationTimestamp: null}, status: {phase: Pending}}]}`, `spec: {volumeClaimTemplates: [{metadata: {name: d}}]}`},
		{"template generation", "DaemonSet", `metadata: {annotations: {deprecated.daemonset.template.generation: "4"}}`, ``},
		{"allocated addresses and ports", "Service", byUser(`"f:spec": {"f:type": {}}`) + allocated,
			`spec: {type: LoadBalancer, ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}`},
		{"chosen ports, but never addresses", "Service",
			byUser(`"f:spec": {"f:clusterIP": {}, "f:clusterIPs": {}, "f:ipFamilyPolicy": {}, "f:healthCheckNodePort": {}, "f:ports": {'k:{"port":53,"protocol":"UDP"}': {"f:nodePort": {}}}}`) + allocated,
			`spec: {type: LoadBalancer, ipFamilyPolicy: SingleStack, healthCheckNodePort: 30001, ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP, nodePort: 30054}]}`},
		{"fields from before tracking began", "Service", `metadata: {managedFields: [` + wrote("before-first-apply", `"f:spec": {"f:healthCheckNodePort": {}}`) + `]}, spec: {healthCheckNodePort: 30001}`, `spec: {}`},
		{"headless", "Service", `spec: {clusterIP: None, clusterIPs: [None]}`, `spec: {clusterIP: None}`},
		{"generated selector", "Job", `metadata: {labels: {` + jobLabels + `}}, spec: {selector: {matchLabels: {controller-uid: u}}, template: {metadata: {labels: {` + jobLabels + `}}}}`,
			`metadata: {labels: {app: a}}, spec: {template: {metadata: {labels: {app: a}}}}`},
		{"manual selector", "Job", `spec: {manualSelector: true, selector: {matchLabels: {controller-uid: u}}, template: {metadata: {labels: {controller-uid: u}}}}`,
			`spec: {manualSelector: true, selector: {matchLabels: {controller-uid: u}}, template: {metadata: {labels: {controller-uid: u}}}}`},
		{"admission", "Pod", byUser(`"f:spec": {"f:imagePullSecrets": {'k:{"name":"mine"}': {}}}`) + `spec: {nodeName: node, priority: 5, priorityClassName: usual, preemptionPolicy: Never,
			imagePullSecrets: [{name: mine}, {name: accounts}], volumes: [{name: kube-api-access-x7}], ephemeralContainers: [{name: debug}],
			containers: [{name: c, volumeMounts: [{name: kube-api-access-x7}]}],
			tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}, {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}],
			topologySpreadConstraints: [{matchLabelKeys: [app], labelSelector: {matchExpressions: [{key: app}]}}, {matchLabelKeys: [app], labelSelector: {}}]}`,
			`spec: {imagePullSecrets: [{name: mine}], containers: [{name: c}], tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}],
			topologySpreadConstraints: [{labelSelector: {matchExpressions: [{key: app}]}}, {matchLabelKeys: [app], labelSelector: {}}]}`},
		{"chosen node and class", "Pod", byUser(`"f:spec": {"f:nodeName": {}, "f:priorityClassName": {}}`) + `spec: {nodeName: node, priorityClassName: high, priority: 9}`, `spec: {nodeName: node, priorityClassName: high}`},
		{"bound by the hub", "PersistentVolumeClaim", `metadata: {annotations: {pv.kubernetes.io/bind-completed: "yes"}, managedFields: [` +
			wrote("kubectl", `"f:spec": {"f:volumeMode": {}}`) + `, ` + wrote("kube-controller-manager", `"f:spec": {"f:volumeName": {}}`) +
			`]}, spec: {volumeMode: Block, volumeName: pv, storageClassName: usual}`, `spec: {volumeMode: Block}`},
		{"chosen volume and class", "PersistentVolumeClaim", byUser(`"f:spec": {"f:volumeName": {}, "f:storageClassName": {}}`) + `spec: {volumeName: pv, storageClassName: ""}`, `spec: {volumeName: pv, storageClassName: ""}`},
		{"a class of unknown origin", "PersistentVolumeClaim", `spec: {storageClassName: fast}`, `spec: {storageClassName: fast}`},
		{"reserved", "PersistentVolume", `spec: {claimRef: {name: data, uid: u, resourceVersion: "1"}}`, `spec: {claimRef: {name: data}}`},
		{"bound by the hub", "PersistentVolume", `metadata: {annotations: {pv.kubernetes.io/bound-by-controller: "yes"}}, spec: {claimRef: {name: data}}`, `spec: {}`},
		{"the hub's tokens", "ServiceAccount", byUser(`"f:secrets": {'k:{"name":"mine"}': {}}`) + `secrets: [{name: mine}, {name: web-token-x}]`, `secrets: [{name: mine}]`},
		{"token", "Secret", `type: kubernetes.io/service-account-token, data: {token: dA==, ca.crt: dA==, namespace: dA==},
			metadata: {labels: {kubernetes.io/legacy-token-last-used: "2026-01-01"}, annotations: {kubernetes.io/service-account.name: a, kubernetes.io/service-account.uid: u}}`,
			`type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: a}}`},
		{"opaque", "Secret", `type: Opaque, data: {token: dA==}`, `type: Opaque, data: {token: dA==}`},
		{"aggregated", "ClusterRole", `aggregationRule: {}, rules: [{verbs: [get]}]`, `aggregationRule: {}`},
		{"written out", "ClusterRole", `rules: [{verbs: [get]}]`, `rules: [{verbs: [get]}]`},
		{"finalizers", "Namespace", `metadata: {labels: {kubernetes.io/metadata.name: web}}, spec: {finalizers: [kubernetes]}`, ``},
		{"injected authority", "CustomResourceDefinition", `metadata: {annotations: {cert-manager.io/inject-ca-from: a/b}}, spec: {conversion: {webhook: {clientConfig: {caBundle: dA==}}}}`,
			`metadata: {annotations: {cert-manager.io/inject-ca-from: a/b}}, spec: {conversion: {webhook: {clientConfig: {}}}}`},
		{"given authority", "CustomResourceDefinition", `spec: {conversion: {webhook: {clientConfig: {caBundle: dA==}}}}`, `spec: {conversion: {webhook: {clientConfig: {caBundle: dA==}}}}`},
		{"status in annotations", "HorizontalPodAutoscaler", `metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: "[]"}}`, ``},
	} {
		t.Run(c.kind+"/"+c.name, func(t *testing.T) {
			source := object(t, c.kind, c.source)
			manifest, err := interpreterOf(source).Manifest(source)
			must(t, err)
			same(t, "manifest", object(t, c.kind, c.want).Object, manifest.Object)
			same(t, "the source afterwards", object(t, c.kind, c.source).Object, source.Object)
		})
	}
}

func TestEveryKindTakesAnEmptyObjectAndRefusesBadJSON(t *testing.T) {
	for kind, in := range builtIns {
		t.Run(kind.Kind, func(t *testing.T) {
			source := object(t, kind.Kind, ``)
			manifest, err := in.Manifest(source)
			must(t, err)
			_, err = in.Needs(manifest)
			must(t, err)
			dependencies, err := in.Dependencies(manifest)
			must(t, err)
			same(t, "dependencies", nil, dependencies)
			aggregate(t, in, source, Fleet{Readiness: isUnderWay, Copies: []Copy{{Cluster: "a"}, {Cluster: "b", Observation: observe(t, in, source)}}})
			_, err = in.Observe([]byte(`{"metadata":`))
			wantError(t, err, "reading the copy")
		})
	}
}

func TestVolumeRetainsItsBinding(t *testing.T) {
	work := object(t, "PersistentVolume", `spec: {claimRef: {name: data}}`)
	for live, want := range map[string]string{
		`spec: {claimRef: {name: data, uid: u}}`:  `spec: {claimRef: {name: data, uid: u}}`,
		`spec: {claimRef: {name: other, uid: u}}`: `spec: {claimRef: {name: data}}`,
	} {
		retained, err := interpreterOf(work).Retain(work, object(t, "PersistentVolume", live))
		must(t, err)
		same(t, live, object(t, "PersistentVolume", want).Object, retained.Object)
	}
}

func TestInertAndProtected(t *testing.T) {
	for kind, want := range map[string][2]bool{
		"ConfigMap":                             {true, false},
		"RoleBinding.rbac.authorization.k8s.io": {true, false},
		"Namespace":                             {true, true},
		"CustomResourceDefinition.apiextensions.k8s.io": {true, true},
		"PersistentVolumeClaim":                         {false, true},
		"Deployment.apps":                               {false, false},
		"Service.serving.knative.dev":                   {false, false},
	} {
		parsed := schema.ParseGroupKind(kind)
		same(t, kind, want, [2]bool{Inert(parsed), Protected(parsed)})
	}
}
