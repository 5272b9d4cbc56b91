package recovery_test

import "fmt"

const (
	oldImage = "nginx:1.27"
	newImage = "nginx:1.28"
)

func object(apiVersion, kind, name, rest string, args ...any) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n", apiVersion, kind, name) + fmt.Sprintf(rest, args...)
}

func workload(name, image string, replicas int, fields string) string {
	return object("atoll.io/v1alpha1", "GlobalWorkload", name, "spec: {image: %q, replicas: %d, resources: {cpu: 100m}, %s}", image, replicas, fields)
}

func policy(name, selectors, fields string) string {
	return object("atoll.io/v1alpha1", "PropagationPolicy", name, "spec: {resourceSelectors: [%s], %s}", selectors, fields)
}

func replicated(kind, name, image string, replicas int, podFields string) string {
	return object("apps/v1", kind, name,
		"spec: {replicas: %d, selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, image: %q}], %s}}}",
		replicas, name, image, podFields)
}

func job(name, fields string) string {
	return object("batch/v1", "Job", name, "spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: busybox}]}}, %s}", fields)
}

func shopPolicy() string {
	return policy("shop", "{apiVersion: apps/v1, kind: Deployment}, {apiVersion: apps/v1, kind: StatefulSet}, {apiVersion: batch/v1, kind: Job}", "")
}

// web has the companions settings, login and webService.
func web(image string, replicas int) string {
	return replicated("Deployment", "web", image, replicas, "volumes: [{name: s, configMap: {name: settings}}, {name: l, secret: {secretName: login}}]")
}

func settings(color string) string {
	return object("v1", "ConfigMap", "settings", "data: {color: %s}", color)
}

func login(password string) string {
	return object("v1", "Secret", "login", "stringData: {password: %s}", password)
}

func webService() string {
	return object("v1", "Service", "web", "spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}")
}

func override(name, rule string) string {
	return object("atoll.io/v1alpha1", "OverridePolicy", name,
		"spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: %s}], rules: [{clusterNames: [region-b], %s}]}", name, rule)
}

func webOverride() string { return override("web", `env: [{name: CLUSTER, value: "${cluster.name}"}]`) }

func autoscaler(name string, least int) string {
	return fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %s, labels: {atoll.io/centralized-hpa-enabled: "true"}}
spec: {scaleTargetRef: {apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, name: %[1]s}, minReplicas: %d, maxReplicas: %[2]d}`, name, least)
}
