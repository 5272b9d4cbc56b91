// Package terminal shows text that others have written, without letting it
// move the cursor, recolour the screen or forge a line.
package terminal

import (
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe returns text as one line, with whatever is not visible spelled as an escape.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// SafeWriter makes each line that is written to w Safe, with spaces for tabs. No
// write may split a character.
func SafeWriter(w io.Writer) io.Writer { return safeWriter{w} }

type safeWriter struct{ next io.Writer }

func (w safeWriter) Write(p []byte) (int, error) {
	lines := strings.Split(strings.ReplaceAll(string(p), "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	if _, err := io.WriteString(w.next, strings.Join(lines, "\n")); err != nil {
		return 0, err
	}
	return len(p), nil
}

const columnGap = 3

// A Table lines up Safe cells. Unlike a tabwriter, it keeps its columns across
// the notes between its rows. The zero value is an empty table.
type Table struct {
	rows   [][]string
	widths []int
}

// Row adds a row.
func (t *Table) Row(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		row[i] = Safe(cell)
		t.widths[i] = max(t.widths[i], utf8.RuneCountInString(row[i]))
	}
	t.rows = append(t.rows, row)
}

// Note adds a remark on the last row, which may be wider than any column.
func (t *Table) Note(text string) {
	t.rows = append(t.rows, []string{"  └ " + Safe(text)})
}

// String returns the table, with a newline after each row.
func (t *Table) String() string {
	var text strings.Builder
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell)
			if i < len(row)-1 {
				line.WriteString(strings.Repeat(" ", t.widths[i]-utf8.RuneCountInString(cell)+columnGap))
			}
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}
