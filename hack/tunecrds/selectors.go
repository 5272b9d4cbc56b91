package main

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const (
	labelName  = `[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?`
	dnsLabel   = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	labelKey   = `^(` + dnsLabel + `([.]` + dnsLabel + `)*/)?` + labelName + `$`
	labelValue = `^(` + labelName + `)?$`

	maxSelectorTerms  = 64
	maxSelectorValues = 1024
)

// tightenSelector makes a label selector refuse what would not compile. One that
// is stored and cannot be read would stop its workload's failover.
func tightenSelector(s *schema) {
	expressions, isSelector := s.Properties["matchExpressions"]
	labels, hasLabels := s.Properties["matchLabels"]
	if !isSelector || !hasLabels {
		return
	}
	labels.MaxProperties = new(int64(maxSelectorTerms))
	labels.AdditionalProperties.Schema.Pattern = labelValue
	labels.XValidations = apiextensionsv1.ValidationRules{{
		Rule: "self.all(key, key.matches('" + labelKey + "'))", Message: "each key must be a label's name",
	}}
	s.Properties["matchLabels"] = labels

	expressions.MaxItems = new(int64(maxSelectorTerms))
	term := expressions.Items.Schema
	key, operator, values := term.Properties["key"], term.Properties["operator"], term.Properties["values"]
	key.Pattern, key.MaxLength = labelKey, new(int64(317))
	for _, name := range []string{"In", "NotIn", "Exists", "DoesNotExist"} {
		operator.Enum = append(operator.Enum, apiextensionsv1.JSON{Raw: []byte(`"` + name + `"`)})
	}
	values.MaxItems, values.Items.Schema.Pattern = new(int64(maxSelectorValues)), labelValue
	term.Properties["key"], term.Properties["operator"], term.Properties["values"] = key, operator, values
	term.XValidations = apiextensionsv1.ValidationRules{{
		Rule:    "(has(self.values) && self.values.size() > 0) == (self.operator in ['In', 'NotIn'])",
		Message: "each operator must be In or NotIn with values, or Exists or DoesNotExist without",
	}}
	s.Properties["matchExpressions"] = expressions
}
