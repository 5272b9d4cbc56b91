package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A suite adds figures to a report, from sandboxes of its own.
type suite struct {
	name string
	run  func(bench, context.Context, *report) error
}

// usualSuites are run unless others are named, or a peer is.
const usualSuites = "delivery,proxy,pods"

var suites = []suite{
	{"delivery", bench.runDelivery},
	{"proxy", bench.runProxy},
	{"pods", bench.runPods},
	{"scale", bench.runScale},
	{"crowd", bench.runCrowd},
	{"peer", bench.runPeer},
}

func suiteNames() string {
	names := make([]string, len(suites))
	for i, s := range suites {
		names[i] = s.name
	}
	return strings.Join(names, ",")
}

// parseSuites takes a list of suites' names, with commas between.
func parseSuites(list string) (chosen []suite, _ error) {
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-suites takes some of %s, and not %q", suiteNames(), name)
		}
		chosen = append(chosen, suites[i])
	}
	return chosen, nil
}
