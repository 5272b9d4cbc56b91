package capacity

import (
	"cmp"
	"slices"
)

// maxViews bounds the memory that a table spends on views.
const maxViews = 32

// layout is a table's nodes, arranged for counting: on a large cluster the time goes on fetching memory.
type layout struct {
	arranged bool
	// rows are the nodes that exist, by name, and then those that are planned.
	rows     []*node
	existing int
	// grid holds every row's free vector, side by side.
	grid   []int64
	stride int
	// plain is the view of shapes that ask nothing of a node but room. views are the others.
	plain view
	views []seenBy
}

// arrange brings the layout up to date.
func (t *Table) arrange() {
	if !t.arranged || t.stride != len(t.columns) {
		t.rearrange()
	}
}

func (t *Table) rearrange() {
	if !t.arranged {
		t.layout = layout{arranged: true, stride: -1}
		for _, n := range t.nodes {
			if n.object != nil && n.tier != planned {
				t.rows = append(t.rows, n)
			}
		}
		slices.SortFunc(t.rows, func(a, b *node) int { return cmp.Compare(a.name, b.name) })
		t.existing = len(t.rows)
		for _, g := range t.groups {
			t.plan(g, t.rows[:t.existing])
			t.rows = append(t.rows, g.nodes...)
		}
		t.plain = view{verdicts: make([]verdict, len(t.rows)), pattern: patternOf(nil, len(t.rows))}
	}
	if t.stride != len(t.columns) {
		t.stride, t.grid = len(t.columns), make([]int64, len(t.rows)*len(t.columns))
		for i, n := range t.rows {
			free := t.grid[i*t.stride : (i+1)*t.stride : (i+1)*t.stride]
			copy(free, n.free)
			n.row, n.free = i, free
		}
	}
}

// A view is how the rows look to all shapes of one outlook. It lasts until a node changes.
type view struct {
	verdicts []verdict
	rules    []rule
	pattern
}

type seenBy struct {
	outlook outlook
	*view
}

// verdict is whether a row admits a shape. It is found out only when it matters.
type verdict uint8

const (
	unasked verdict = iota
	admitted
	rejected
)

// A search looks for room for one shape.
type search struct {
	*Table
	*view
	shape     *Shape
	footprint footprint
}

// search begins one. The footprint is the shape's.
func (t *Table) search(shape *Shape, f footprint) search {
	return search{t, t.viewOf(shape), shape, f}
}

func (t *Table) viewOf(shape *Shape) *view {
	t.arrange() // A footprint may have brought a column.
	if shape.outlook == (outlook{}) {
		return &t.plain
	}
	for _, v := range t.views {
		if v.outlook == shape.outlook {
			return v.view
		}
	}
	if len(t.views) == maxViews {
		t.views = nil
	}
	rules := t.rulesOf(shape)
	v := &view{make([]verdict, len(t.rows)), rules, patternOf(rules, len(t.rows))}
	t.views = append(t.views, seenBy{shape.outlook, v})
	return v
}

func (s *search) admits(row int) bool {
	if s.verdicts[row] == unasked {
		if s.verdicts[row] = rejected; s.shape.admits(s.rows[row]) {
			s.verdicts[row] = admitted
		}
	}
	return s.verdicts[row] == admitted
}

func (s *search) free(row int) vector { return s.grid[row*s.stride : (row+1)*s.stride] }

// roomOn counts the replicas that a row has room for, if it admits them.
func (s *search) roomOn(row int) int32 {
	if s.verdicts[row] == rejected {
		return 0
	}
	count := fits(s.free(row), s.footprint.entries)
	switch {
	case count == 0 || !s.admits(row):
		return 0
	case len(s.footprint.ports) > 0:
		return s.rows[row].room(s.footprint)
	}
	return count
}
