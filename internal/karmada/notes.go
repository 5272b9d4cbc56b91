package karmada

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/atoll-fleet/atoll/internal/manifest"
)

// Outcome is what became of a field or an object.
type Outcome string

// The values of Outcome.
const (
	// Differs is for a field that was converted, and will not act quite as it did.
	Differs Outcome = "differs"
	// Dropped is for a field that is not in the result.
	Dropped Outcome = "not carried over"
	// LeftOut is for a policy that has no result, and must be written by hand.
	LeftOut Outcome = "left out"
	// Skipped is for an object of a kind that is not converted.
	Skipped Outcome = "skipped"
)

// Note is one thing that a person should know before applying the result.
type Note struct {
	File string
	Line int
	// Object is the source, as "Kind namespace/name".
	Object string
	// Field is empty in a note on the whole object.
	Field   string
	Outcome Outcome
	Reason  string
}

func (n Note) String() string {
	subject := n.Object
	if n.Field != "" {
		subject += ": " + n.Field
	}
	return fmt.Sprintf("%s:%d: %s: %s: %s", n.File, n.Line, subject, n.Outcome, n.Reason)
}

// conversion gathers the notes on one document.
type conversion struct {
	document manifest.Document
	object   string
	notes    []Note
	leftOut  bool
}

func (c *conversion) note(path string, outcome Outcome, reason string) {
	c.notes = append(c.notes, Note{c.document.File, c.document.LineOf(path), c.object, path, outcome, reason})
	c.leftOut = c.leftOut || outcome == LeftOut
}

func (c *conversion) differs(at *field.Path, format string, args ...any) {
	c.note(at.String(), Differs, fmt.Sprintf(format, args...))
}

func (c *conversion) drop(at *field.Path, format string, args ...any) {
	c.note(at.String(), Dropped, fmt.Sprintf(format, args...))
}

func (c *conversion) dropIf(set bool, at *field.Path, reason string) {
	if set {
		c.drop(at, "%s", reason)
	}
}

func (c *conversion) dropUnknown(at *field.Path, value string) {
	c.drop(at, "%q is not a value that Karmada takes here", value)
}

func (c *conversion) leaveOut(at *field.Path, format string, args ...any) {
	c.note(at.String(), LeftOut, fmt.Sprintf(format, args...))
}
