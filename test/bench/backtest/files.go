package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// latestSecond is far enough off, and refuses times in milliseconds.
const latestSecond = 9e9

// findFiles replaces each folder by the CSV files in it.
func findFiles(paths []string) (files []string, _ error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		found := len(files)
		for _, entry := range entries {
			if !entry.IsDir() && strings.EqualFold(filepath.Ext(entry.Name()), ".csv") {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == found {
			return nil, fmt.Errorf("%s holds no .csv file", path)
		}
	}
	return files, nil
}

// readSeries returns a file's first seven days, and the rest.
func readSeries(file string) (known, later series, _ error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	all, err := parse(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return nil, nil, err
	}
	switch known, later = all.before(week); {
	case len(all) == 0:
		return nil, nil, errors.New("has no samples")
	case len(later) == 0:
		return nil, nil, fmt.Errorf("is too short: it spans %s, and needs samples after the first %s", all[len(all)-1].at, week)
	case len(known) < 2 || known.peak() == 0:
		return nil, nil, errors.New("has nothing to size on: its first seven days need two samples, and one above zero")
	}
	return known, later, nil
}

func parse(text []byte) (all series, _ error) {
	rows := csv.NewReader(bytes.NewReader(text))
	if heading, err := rows.Read(); err != nil || !slices.Equal(heading, []string{"ts", "value"}) {
		return nil, errors.New(`must be UTF-8 and begin with the line "ts,value"`)
	}
	var first float64
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := rows.FieldPos(0)
		ts, ok := number(row[0], latestSecond)
		if !ok {
			return nil, fmt.Errorf("line %d: ts is %q, and not seconds since 1970", line, row[0])
		}
		value, ok := number(row[1], math.MaxFloat32)
		if !ok {
			return nil, fmt.Errorf("line %d: value is %q, and not an amount of zero or more", line, row[1])
		}
		if len(all) == 0 {
			first = ts
		}
		at := time.Duration((ts - first) * float64(time.Second))
		if len(all) > 0 && at <= all[len(all)-1].at {
			return nil, fmt.Errorf("line %d: ts is not after that of the line before", line)
		}
		all = append(all, sample{at, value})
	}
}

func number(text string, most float64) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, err == nil && n >= 0 && n <= most
}
