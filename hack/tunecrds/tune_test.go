package main

import (
	"regexp"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"
)

func TestEveryAdmittedQuantityParsesAndIsNotNegative(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(quantityPattern).Draw(t, "quantity")
		if q, err := resource.ParseQuantity(text); err != nil || q.Sign() < 0 {
			t.Fatalf("%q parses as %v, %v", text, &q, err)
		}
	})
}

func TestEveryQuantityThatAClientPrintsIsAdmitted(t *testing.T) {
	pattern := regexp.MustCompile(quantityPattern)
	formats := []resource.Format{resource.DecimalSI, resource.BinarySI, resource.DecimalExponent}
	rapid.Check(t, func(t *rapid.T) {
		q := resource.NewMilliQuantity(rapid.Int64Min(0).Draw(t, "thousandths"), rapid.SampledFrom(formats).Draw(t, "format"))
		if !pattern.MatchString(q.String()) {
			t.Fatalf("%s is refused", q)
		}
	})
}
