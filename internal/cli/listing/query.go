// Package listing reads the same objects from many members, and shows them as one list.
package listing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

// A Target is one object, or with no name all of a kind or category.
type Target struct{ Kind, Name string }

// A Query says what to read from each member.
type Query struct {
	Targets []Target
	// Namespace is empty for all namespaces.
	Namespace      string
	Labels, Fields string
	// Whole asks for the objects themselves, and not for rows of a table.
	Whole bool
}

// ParseTargets takes kubectl's forms: KIND[,KIND...] [NAME...], or KIND/NAME....
func ParseTargets(args []string) ([]Target, error) {
	if len(args) == 0 {
		return nil, errors.New("expected a kind, such as pods")
	}
	var targets []Target
	named := len(args) > 1 || strings.Contains(args[0], "/")
	if strings.Contains(args[0], "/") {
		for _, arg := range args {
			kind, name, _ := strings.Cut(arg, "/")
			targets = append(targets, Target{kind, name})
		}
	} else {
		names := args[1:]
		if !named {
			names = []string{""}
		}
		for kind := range strings.SplitSeq(args[0], ",") {
			for _, name := range names {
				targets = append(targets, Target{kind, name})
			}
		}
	}
	if slices.ContainsFunc(targets, func(t Target) bool {
		return t.Kind == "" || strings.Contains(t.Kind, ",") || named && (t.Name == "" || len(content.IsPathSegmentName(t.Name)) > 0)
	}) {
		return nil, fmt.Errorf("expected KIND[,KIND...] [NAME...] or KIND/NAME..., but got %q", strings.Join(args, " "))
	}
	return targets, nil
}

// Validate finds the mistakes that every member would refuse.
func (q Query) Validate() error {
	if _, err := labels.Parse(q.Labels); err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	if _, err := fields.ParseSelector(q.Fields); err != nil {
		return fmt.Errorf("--field-selector: %w", err)
	}
	if q.Targets[0].Name != "" && q.Labels+q.Fields != "" {
		return errors.New("give either names or selectors, not both")
	}
	return nil
}

func (q Query) fieldSelector(name string) string {
	if name == "" {
		return q.Fields
	}
	return fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
}
