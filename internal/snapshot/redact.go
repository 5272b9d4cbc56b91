package snapshot

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	field       = `/[^/]+`
	item        = `/(\d+|-)`
	requirement = item + `/(key|operator|values` + item + `)`
	byLabels    = `(matchLabels` + field + `|matchExpressions` + requirement + `)`
	claim       = `spec/(accessModes` + item + `|storageClassName|volumeAttributesClassName|volumeMode|volumeName|selector/` + byLabels +
		`|dataSource(Ref)?/(apiGroup|kind|namespace|name))`
)

// Only a Pod has a pod's spec for its own. In another kind, fields of the same names may hold anything.
var neededOfPods, neededOfOthers = needed(`/spec(/jobTemplate/spec)?(/template/spec)?/`), needed(`/spec(/jobTemplate/spec)?/template/spec/`)

// needed matches the JSON pointers of the values that decide where an object goes, what it takes and
// what it depends on, or that cannot be read when empty. All other values may be secret. Each pattern
// names single values and never a subtree, in which a custom kind could keep whatever it likes.
func needed(podSpec string) *regexp.Regexp {
	container, volume := podSpec+`(containers|initContainers)`+item+`/`, podSpec+`volumes`+item+`/`
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`(/spec(/jobTemplate/spec)?/template)?/metadata/labels` + field,
		`/spec(/jobTemplate/spec)?/(parallelism|completions|selector/` + byLabels + `|strategy/type)`,
		`/spec/volumeClaimTemplates` + item + `/(metadata/name|` + claim + `)`,
		`/spec(` + field + `)*/(replicas|(resources/(requests|limits)|nodeSelector)` + field + `)`,
		`/spec(` + field + `)*/tolerations` + item + `/(key|operator|value|effect|tolerationSeconds)`,
		podSpec + `(affinity(` + field + `)+|topologySpreadConstraints` + item + `(/labelSelector)?)/(` + byLabels + `|matchFields` + requirement +
			`|(namespaces|matchLabelKeys|mismatchLabelKeys)` + item + `|topologyKey|weight)`,
		podSpec + `topologySpreadConstraints` + item + `/(maxSkew|minDomains|whenUnsatisfiable|nodeAffinityPolicy|nodeTaintsPolicy)`,
		podSpec + `(overhead` + field + `|priorityClassName|preemptionPolicy|runtimeClassName|restartPolicy|activeDeadlineSeconds)`,
		podSpec + `(serviceAccount|serviceAccountName|imagePullSecrets` + item + `/name)`,
		container + `(name|image|restartPolicy|ports` + item + `/(name|containerPort|hostPort|hostIP|protocol))`,
		container + `envFrom` + item + `/(configMapRef|secretRef)/name`,
		container + `env` + item + `/(name|valueFrom/((configMapKeyRef|secretKeyRef)/name|resourceFieldRef/divisor))`,
		volume + `(name|persistentVolumeClaim/claimName|emptyDir/(medium|sizeLimit)|ephemeral/volumeClaimTemplate/` + claim + `)`,
		volume + `(projected/sources` + item + `/)?((configMap|secret)/name|downwardAPI/items` + item + `/resourceFieldRef/divisor)`,
		volume + `[^/]+/(secretName|(secretRef|nodePublishSecretRef)/name)`,
	}, "|") + `)$`)
}

// neededOf returns the pointers to keep in what is, or may be applied to, a Pod or else some other kind.
func neededOf(pods bool) *regexp.Regexp {
	if pods {
		return neededOfPods
	}
	return neededOfOthers
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// blank returns a JSON value with all text empty and all numbers zero, except where
// they are needed. Its shape stays, so that a patch which fits the whole fits it too.
func blank(keep *regexp.Regexp, pointer string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name := range value {
			fields[name] = blank(keep, pointer+"/"+pointerEscaper.Replace(name), value[name])
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i := range value {
			items[i] = blank(keep, pointer+"/"+strconv.Itoa(i), value[i])
		}
		return items
	case string:
		if !keep.MatchString(pointer) {
			return ""
		}
	case int64, float64:
		if !keep.MatchString(pointer) {
			return int64(0)
		}
	}
	return value
}

func blankJSON(keep *regexp.Regexp, pointer string, data []byte) []byte {
	var value any
	if utiljson.Unmarshal(data, &value) != nil {
		return []byte("null")
	}
	data, _ = json.Marshal(blank(keep, pointer, value)) // It is JSON's own types.
	return data
}

// Redact returns an override's spec with all values blank that could be secret.
func Redact(spec *v1alpha1.OverridePolicySpec) *v1alpha1.OverridePolicySpec {
	spec = spec.DeepCopy()
	keep := neededOf(slices.ContainsFunc(spec.ResourceSelectors, func(s v1alpha1.ResourceSelector) bool { return s.APIVersion == "v1" && s.Kind == "Pod" }))
	for _, rule := range spec.Rules {
		for _, env := range rule.Env {
			if env.Value != nil {
				*env.Value = ""
			}
		}
		for _, lists := range [][]v1alpha1.ListOverride{rule.Command, rule.Args} {
			for _, list := range lists {
				clear(list.Set)
				clear(list.Remove)
				clear(list.Append)
			}
		}
		if rule.Annotations != nil {
			for key := range rule.Annotations.Set {
				rule.Annotations.Set[key] = ""
			}
		}
		if rule.MergePatch != nil {
			rule.MergePatch.Raw = blankJSON(keep, "", rule.MergePatch.Raw)
		}
		for _, op := range rule.JSONPatch {
			if op.Value != nil {
				op.Value.Raw = blankJSON(keep, op.Path, op.Value.Raw)
			}
		}
	}
	return spec
}
