package v1alpha1

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// HoldDeliveryAnnotation on a GlobalWorkload or any placed object suspends its
// delivery. Its value is "*" for every member, or members' names with commas between.
const HoldDeliveryAnnotation = "atoll.io/hold-delivery"

const (
	everyMember = "*"
	// MaxDeliveryTo is the most members that a suspension can name.
	MaxDeliveryTo = 1024
)

// DeliveryHeldBy returns what an object's annotations suspend. A value that
// cannot be read suspends everything, since it may have meant any member.
func DeliveryHeldBy(annotations map[string]string) (DeliverySuspension, error) {
	value, held := annotations[HoldDeliveryAnnotation]
	if !held || value == everyMember {
		return DeliverySuspension{Delivery: held}, nil
	}
	names := strings.Split(value, ",")
	if len(names) > MaxDeliveryTo {
		return DeliverySuspension{Delivery: true}, fmt.Errorf("the annotation %s names more than %d members", HoldDeliveryAnnotation, MaxDeliveryTo)
	}
	for i, name := range names {
		if names[i] = strings.TrimSpace(name); len(validation.IsDNS1123Label(names[i])) > 0 {
			return DeliverySuspension{Delivery: true},
				fmt.Errorf("the annotation %s must be %q or members' names with commas between, and has %.64q", HoldDeliveryAnnotation, everyMember, name)
		}
	}
	return DeliverySuspension{DeliveryTo: names}, nil
}

// Annotation returns the value of HoldDeliveryAnnotation that asks for the
// suspension. It is empty if that covers no member.
func (s DeliverySuspension) Annotation() string {
	if s.Delivery {
		return everyMember
	}
	return strings.Join(s.DeliveryTo, ",")
}
