package snapshot

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	podSpec   = `/spec(/jobTemplate/spec)?(/template/spec)?/`
	item      = `/(\d+|-)/`
	container = podSpec + `(containers|initContainers)` + item
	volume    = podSpec + `volumes` + item
)

// needed matches the JSON pointers at and below which values decide where an
// object goes, what it takes and what it depends on. All other values may be secret.
var needed = regexp.MustCompile(`^(` + strings.Join([]string{
	`(/spec(/jobTemplate/spec)?/template)?/metadata/labels`,
	`/spec(/jobTemplate/spec)?/(parallelism|completions|selector/(matchLabels|matchExpressions)|strategy/type)`,
	`/spec/volumeClaimTemplates` + item + `(metadata/name|spec)`,
	`/spec(/[^/]+)*/(replicas|resources/(requests|limits)|nodeSelector|tolerations)`,
	podSpec + `(affinity|topologySpreadConstraints|overhead|priorityClassName|preemptionPolicy|runtimeClassName|restartPolicy|activeDeadlineSeconds)`,
	podSpec + `(serviceAccount|serviceAccountName|imagePullSecrets)`,
	container + `(name|image|ports|restartPolicy|envFrom|env` + item + `(name|valueFrom))`,
	volume + `(name|configMap|secret|projected|persistentVolumeClaim|emptyDir|downwardAPI|ephemeral/volumeClaimTemplate/spec)`,
	volume + `[^/]+/(secretName|secretRef|nodePublishSecretRef)`,
}, "|") + `)(/|$)`)

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// blank returns a JSON value with all text empty and all numbers zero, except where
// they are needed. Its shape stays, so that a patch which fits the whole fits it too.
func blank(pointer string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = blank(pointer+"/"+pointerEscaper.Replace(name), field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i := range value {
			items[i] = blank(pointer+"/"+strconv.Itoa(i), value[i])
		}
		return items
	case string:
		if !needed.MatchString(pointer) {
			return ""
		}
	case int64, float64:
		if !needed.MatchString(pointer) {
			return int64(0)
		}
	}
	return value
}

func blankJSON(pointer string, data []byte) []byte {
	var value any
	if utiljson.Unmarshal(data, &value) != nil {
		return []byte("null")
	}
	data, _ = json.Marshal(blank(pointer, value)) // It is JSON's own types.
	return data
}

// Redact returns an override's spec with all values blank that could be secret.
func Redact(spec *v1alpha1.OverridePolicySpec) *v1alpha1.OverridePolicySpec {
	spec = spec.DeepCopy()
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
			rule.MergePatch.Raw = blankJSON("", rule.MergePatch.Raw)
		}
		for _, op := range rule.JSONPatch {
			if op.Value != nil {
				op.Value.Raw = blankJSON(op.Path, op.Value.Raw)
			}
		}
	}
	return spec
}
