package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// size is thousandths of a CPU, MiB of memory, GPUs and pod slots.
type size [4]int64

const (
	podSlots = 110
	// mostAmount keeps sums, and MiB in bytes, from overflowing.
	mostAmount = 1 << 30
)

func (s size) plus(other size, times int64) size {
	for i := range s {
		s[i] += other[i] * times
	}
	return s
}

func (s size) holds(other size) bool {
	left := s.plus(other, -1)
	return slices.Min(left[:]) >= 0
}

func (s size) list() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(s[0], resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(s[1]<<20, resource.BinarySI),
		"nvidia.com/gpu":      *resource.NewQuantity(s[2], resource.DecimalSI),
		corev1.ResourcePods:   *resource.NewQuantity(s[3], resource.DecimalSI),
	}
}

// readSizes reads a CSV file with a heading, and takes CPU, memory and GPUs from the columns named.
func readSizes(path string, slots int64, columns ...string) ([]size, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(file).ReadAll()
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s has no rows", path)
	}
	sizes := slices.Repeat([]size{{3: slots}}, len(rows)-1)
	for i, name := range columns {
		at := slices.Index(rows[0], name)
		if at < 0 {
			return nil, fmt.Errorf("%s has no column %s", path, name)
		}
		for n, row := range rows[1:] {
			value, err := strconv.ParseInt(row[at], 10, 64)
			if err != nil || value < 0 || value > mostAmount {
				return nil, fmt.Errorf("%s, line %d: %s is %q, and not a number from 0 to %d", path, n+2, name, row[at], mostAmount)
			}
			sizes[n][i] = value
		}
	}
	return sizes, nil
}
