// Package view works out what each page of the dashboard shows. It reads no clock and
// makes no request. web/types.js is generated from its types, and no list in them is null.
package view

import (
	"errors"
	"net/url"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

// pageSize is the most rows of one list that a page holds.
const pageSize = 50

// A Frame is one state of one page. It has the Shell, and one of the rest.
type Frame struct {
	Shell Shell `json:"shell"`
	// Gap is set if there is no such page, or if it is closed to the user.
	Gap       *Gap       `json:"gap,omitempty"`
	Fleet     *Fleet     `json:"fleet,omitempty"`
	Workloads *Workloads `json:"workloads,omitempty"`
	Workload  *Workload  `json:"workload,omitempty"`
	Cluster   *Cluster   `json:"cluster,omitempty"`
	Policies  *Policies  `json:"policies,omitempty"`
	Queue     *Queue     `json:"queue,omitempty"`
	WhatIf    *WhatIf    `json:"whatIf,omitempty"`
	Rebalance *Rebalance `json:"rebalance,omitempty"`
}

// Identity is who looks at what.
type Identity struct {
	Hub  string `json:"hub"`
	User string `json:"user"`
	// Namespaces is empty for all.
	Namespaces []string `json:"namespaces"`
}

// Shell is what surrounds every page.
type Shell struct {
	Identity
	// Outage says why the page is only the last that was seen.
	Outage   string   `json:"outage,omitempty"`
	Warnings []string `json:"warnings"`
	// Waiting counts the queue, and Proposals the rebalance plans that await approval.
	Waiting   int `json:"waiting"`
	Proposals int `json:"proposals"`
}

// Tone is how worrying something is.
type Tone string

// The tones, worst first.
const (
	Bad  Tone = "bad"
	Warn Tone = "warn"
	Busy Tone = "busy"
	Idle Tone = "idle"
	Good Tone = "good"
)

var severity = map[Tone]int{Bad: 0, Warn: 1, Busy: 2, Idle: 3, Good: 4}

// GapKind is why something is not shown.
type GapKind string

// The kinds of gap.
const (
	GapLoading   GapKind = "loading"
	GapForbidden GapKind = "forbidden"
	GapOff       GapKind = "off"
	GapMissing   GapKind = "missing"
	GapFailed    GapKind = "failed"
)

// A Gap stands in for what is not known, which must never look empty.
type Gap struct {
	Kind    GapKind `json:"kind"`
	Message string  `json:"message"`
}

// Loading is the gap before a first answer.
func Loading() *Gap { return &Gap{Kind: GapLoading} }

// GapOf explains an error, or returns nil for none.
func GapOf(err error) *Gap {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err):
		return &Gap{GapForbidden, err.Error()}
	case errors.Is(err, proxied.ErrNotServed):
		return &Gap{GapOff, err.Error()}
	}
	return &Gap{GapFailed, err.Error()}
}

// An Answer has a value or a gap.
type Answer[T any] struct {
	Value *T   `json:"value,omitempty"`
	Gap   *Gap `json:"gap,omitempty"`
}

// NewAnswer wraps a function's results.
func NewAnswer[T any](value *T, err error) Answer[T] {
	if err != nil {
		return Answer[T]{Gap: GapOf(err)}
	}
	return Answer[T]{Value: value}
}

// A List is one page of some rows.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
	// Page counts from 1. Parameter is the one in the URL that chooses it.
	Page      int    `json:"page"`
	Pages     int    `json:"pages"`
	Parameter string `json:"parameter"`
}

// paged takes the nearest page to the one that is asked for, since a list can shrink under its reader.
func paged[T any](all []T, query url.Values, parameter string) List[T] {
	l := List[T]{Total: len(all), Pages: max(1, (len(all)+pageSize-1)/pageSize), Parameter: parameter}
	asked, _ := strconv.Atoi(query.Get(parameter))
	l.Page = min(max(asked, 1), l.Pages)
	l.Items = first(all[(l.Page-1)*pageSize:], pageSize)
	return l
}

func first[T any](all []T, most int) []T { return listOf(all[:min(len(all), most)]) }

func listOf[T any](all []T) []T { return append([]T{}, all...) }

func mapped[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, item := range all {
		converted[i] = convert(item)
	}
	return converted
}

func filtered[T any](all []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
