package karmada

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/deploy"
)

// schemas are those of Atoll's CRDs, by kind. They have bounds and patterns
// that Karmada's lack, and are asked so that those need not be repeated here.
type schemas map[string]*spec.Schema

type crd struct {
	Spec struct {
		Names    struct{ Kind string }
		Versions []struct {
			Schema struct{ OpenAPIV3Schema json.RawMessage }
		}
	}
}

func loadSchemas() (schemas, error) {
	files, err := fs.Glob(deploy.Manifests, "crds/*policies.yaml")
	if err != nil {
		return nil, err
	}
	all := schemas{}
	for _, file := range append(files, "crds/atoll.io_resourceinterpreters.yaml") {
		var definition crd
		var schema spec.Schema
		data, err := deploy.Manifests.ReadFile(file)
		if err == nil {
			err = yaml.Unmarshal(data, &definition)
		}
		if err == nil {
			err = json.Unmarshal(definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &schema)
		}
		if err != nil {
			return nil, fmt.Errorf("read the embedded %s: %w", file, err)
		}
		all[definition.Spec.Names.Kind] = &schema
	}
	return all, nil
}

func (s schemas) check(o *object) error {
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	var loose map[string]any
	if err := utiljson.Unmarshal(data, &loose); err != nil {
		return err
	}
	var problems []string
	for _, problem := range validate.NewSchemaValidator(s[o.Kind], nil, "", strfmt.Default).Validate(loose).Errors {
		problems = append(problems, strings.Replace(problem.Error(), " in body", "", 1))
	}
	if len(problems) == 0 {
		return nil
	}
	slices.Sort(problems)
	return errors.New(strings.Join(problems, "; "))
}
