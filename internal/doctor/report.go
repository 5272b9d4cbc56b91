package doctor

import (
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// itemsShown is how many of a finding's items the table has.
const itemsShown = 10

// Result is how a check ends.
type Result string

const (
	// Passed means that the check was made, and found nothing.
	Passed Result = "Passed"
	// Warning means that the fleet works, and something deserves a look.
	Warning Result = "Warning"
	// Unknown means that the check could not be made.
	Unknown Result = "Unknown"
	// Failed means that something does not work.
	Failed Result = "Failed"
)

// Report has the hub's findings, and then each member's. Fields are only ever added.
type Report struct {
	// HubID is the UID of the hub's kube-system namespace, if that could be read.
	HubID    string    `json:"hubID,omitempty"`
	Findings []Finding `json:"findings"`
}

// Finding is the outcome of one check.
type Finding struct {
	// Member is unset for a check of the hub.
	Member  string `json:"member,omitempty"`
	Check   string `json:"check"`
	Result  Result `json:"result"`
	Message string `json:"message"`
	// Items are the things that the message speaks of.
	Items []string `json:"items,omitempty"`
	// Remedy says what to do. Every finding that has not passed has one.
	Remedy string `json:"remedy,omitempty"`
}

func passed(message string) Finding { return Finding{Result: Passed, Message: message} }

func warning(message, remedy string, items ...string) Finding {
	return Finding{Result: Warning, Message: message, Remedy: remedy, Items: items}
}

func failed(message, remedy string, items ...string) Finding {
	return Finding{Result: Failed, Message: message, Remedy: remedy, Items: items}
}

func unknown(message, remedy string, items ...string) Finding {
	return Finding{Result: Unknown, Message: message, Remedy: remedy, Items: items}
}

// unread is the finding of a check whose request got no useful answer.
func unread(what string, err error) Finding {
	remedy := "run this again, with a longer --timeout if need be"
	if apierrors.IsForbidden(err) {
		remedy = "run this as an administrator"
	}
	return unknown(fmt.Sprintf("cannot read %s: %v", what, err), remedy)
}

// skipped is the finding of a check that rests on one that has not passed.
func skipped(cause string) Finding { return unknown("not checked, since "+cause, mendFirst) }

const mendFirst = "mend that first"

// Count returns how many findings have a result.
func (r Report) Count(result Result) (n int) {
	for _, f := range r.Findings {
		if f.Result == result {
			n++
		}
	}
	return n
}

// Text returns the report as a table, with or without the checks that have passed.
func (r Report) Text(withPassed bool) string {
	var table terminal.Table
	table.Row("CLUSTER", "CHECK", "RESULT", "FINDING")
	for _, f := range r.Findings {
		if f.Result == Passed && !withPassed {
			continue
		}
		cluster := f.Member
		if cluster == "" {
			cluster = "(hub)"
		}
		table.Row(cluster, f.Check, string(f.Result), f.Message)
		for _, item := range f.Items[:min(len(f.Items), itemsShown)] {
			table.Note(item)
		}
		if more := len(f.Items) - itemsShown; more > 0 {
			table.Note(fmt.Sprintf("and %d more, which -o json lists", more))
		}
		if f.Remedy != "" && f.Remedy != mendFirst {
			table.Note("to do: " + f.Remedy)
		}
	}
	var counts []string
	for _, result := range []Result{Passed, Warning, Unknown, Failed} {
		counts = append(counts, fmt.Sprintf("%s: %d", result, r.Count(result)))
	}
	summary := strings.Join(counts, ", ") + "\n"
	if !withPassed && r.Count(Passed) == len(r.Findings) {
		return summary
	}
	return table.String() + "\n" + summary
}
