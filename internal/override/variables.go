package override

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// No shell variable has a dot in its name, so scripts pass through untouched.
// A pair of dollar signs before a variable stands for one.
var variableForm = regexp.MustCompile(`(\$+)(\{cluster\.([-\w./]*)(\}?))`)

// Escape returns the text that stands for s itself in an override's value.
func Escape(s string) string { return variableForm.ReplaceAllString(s, "$1$1$2") }

// variables gives the value of ${cluster.NAME}.
type variables func(name string) (string, error)

func (c Cluster) lookUp(name string) (string, error) {
	if key, isLabel := strings.CutPrefix(name, "labels."); isLabel {
		value, present := c.Labels[key]
		if !present {
			return "", fmt.Errorf("${cluster.%s}: the cluster has no label %s", name, key)
		}
		return value, nil
	}
	switch {
	case name == "name":
		return c.Name, nil
	case name == "region" && c.Region == "":
		return "", errors.New("${cluster.region}: the cluster has no region")
	case name == "region":
		return c.Region, nil
	}
	return anyCluster(name)
}

// anyCluster fails only for a variable that no cluster could have.
func anyCluster(name string) (string, error) {
	if key, isLabel := strings.CutPrefix(name, "labels."); name == "name" || name == "region" || (isLabel && key != "") {
		return "x", nil
	}
	return "", fmt.Errorf("unknown variable ${cluster.%s}: there are ${cluster.name}, ${cluster.region} and ${cluster.labels.KEY}, and $${ escapes one", name)
}

// inText substitutes in one pass, so a variable's value is never read as another variable.
func (v variables) inText(text string) (string, error) {
	var failure error
	expanded := variableForm.ReplaceAllStringFunc(text, func(match string) string {
		parts := variableForm.FindStringSubmatch(match)
		dollars, braces, name, closing := parts[1], parts[2], parts[3], parts[4]
		kept := dollars[:len(dollars)/2]
		if len(dollars)%2 == 0 {
			return kept + braces
		}
		value, err := v(name)
		if closing == "" {
			err = errors.New("a variable that starts with ${cluster. lacks its closing brace")
		}
		failure = cmp.Or(failure, err)
		return kept + value
	})
	return expanded, failure
}

// inValue substitutes in the strings of a decoded JSON value, in place. Keys are left alone.
func (v variables) inValue(value any) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return v.inText(value)
	case []any:
		for i := range value {
			if value[i], err = v.inValue(value[i]); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if value[name], err = v.inValue(value[name]); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

// expand returns a copy of a value with the variables in all its strings substituted.
func expand[T any](value T, vars variables) (T, error) {
	var loose any
	var out T
	if err := recode(value, &loose); err != nil {
		return out, err
	}
	loose, err := vars.inValue(loose)
	if err == nil {
		err = recode(loose, &out)
	}
	return out, err
}
