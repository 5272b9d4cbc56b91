package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// A figure is one result. Less is better.
type figure struct {
	Name   string  `json:"name"`
	Source string  `json:"source"`
	Unit   string  `json:"unit,omitempty"`
	Value  float64 `json:"value"`
	// Floor is the same without Atoll, where that has a meaning.
	Floor *float64 `json:"floor,omitempty"`
	// Peer is the same with Karmada, in a run that has it.
	Peer *float64 `json:"peer,omitempty"`
	// Budget is the most that Value may be.
	Budget *float64 `json:"budget,omitempty"`
	// Detail says what Value is made of.
	Detail string `json:"detail,omitempty"`
}

func writesFigure(name string, writes tally, per int, budget float64) figure {
	return figure{Name: name, Value: float64(writes.total()) / float64(per), Budget: &budget, Detail: writes.String()}
}

func (f figure) missed() bool { return f.Budget != nil && f.Value > *f.Budget }

func (f figure) verdict() string {
	switch {
	case f.Budget == nil:
		return "-"
	case f.missed():
		return "MISSED"
	}
	return "ok"
}

// beside returns the columns that compare a figure with the peer's.
func (f figure) beside() string {
	if f.Peer == nil {
		return "-\t-"
	}
	return fmt.Sprintf("%s\t%.1fx", f.format(f.Peer), *f.Peer/f.Value)
}

func (f figure) format(value *float64) string {
	if value == nil {
		return "-"
	}
	return strings.TrimSpace(fmt.Sprintf("%.4g %s", *value, f.Unit))
}

type report struct {
	Settings settings `json:"settings"`
	CPUs     int      `json:"cpus"`
	Figures  []figure `json:"figures"`
}

// add puts each of a source's figures after the same figure of earlier sources.
func (r *report) add(source string, figures []figure) {
	for _, f := range figures {
		f.Source = source
		at := len(r.Figures)
		for i, earlier := range r.Figures {
			if earlier.Name == f.Name {
				at = i + 1
			}
		}
		r.Figures = slices.Insert(r.Figures, at, f)
	}
}

// misses returns an error that names each figure beyond its budget.
func (r report) misses() error {
	var errs []error
	for _, f := range r.Figures {
		if f.missed() {
			errs = append(errs, fmt.Errorf("over budget: %s (%s): %s, of at most %s", f.Name, f.Source, f.format(&f.Value), f.format(f.Budget)))
		}
	}
	return errors.Join(errs...)
}

func (r report) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r report) writeTable(out io.Writer) error {
	var rows, details strings.Builder
	for _, f := range r.Figures {
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", f.Name, f.Source, f.format(&f.Value), f.format(f.Floor), f.beside(), f.format(f.Budget), f.verdict())
		if f.Detail != "" {
			fmt.Fprintf(&details, "%s (%s): %s\n", f.Name, f.Source, f.Detail)
		}
	}
	s, table := r.Settings, tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := fmt.Fprintf(table, "\nOn %d CPUs: %d members of %d nodes, a burst of %d, %d live workloads, %d submitted at once\n\n"+
		"FIGURE\tSOURCE\tATOLL\tFLOOR\tPEER\tRATIO\tBUDGET\tVERDICT\n%s\n%s", r.CPUs, memberCount, s.Nodes, s.Burst, s.Live, s.Concurrency, &rows, &details)
	return errors.Join(err, table.Flush())
}
