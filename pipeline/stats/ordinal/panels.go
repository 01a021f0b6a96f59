package ordinal

import "slices"

// Crossed random terms give many columns the same long tail of rows, and nearly all the work lies there.
// This file takes four such columns at a time, which reads each entry that they touch once and not four times.

const (
	panelWidth = 4
	// shortestTail is how many rows make a panel worth its copying.
	shortestTail = 16
)

// A panel is columns in a row whose entries below the last of them are in the same rows.
type panel struct {
	first int
	tail  []int32
	// runEnds says for each row of the tail where its run of consecutive rows ends.
	// Such a run is stored in one piece in any column that has it.
	runEnds []int32
}

// A quad holds one row of a panel.
type quad [panelWidth]float64

func (p *sparsePattern) findPanels() {
	tailOf := func(column, after int) []int32 {
		rows := p.rows[p.start[column]:p.start[column+1]]
		from, _ := slices.BinarySearch(rows, int32(after+1))
		return rows[from:]
	}
	for first := 0; first+panelWidth < len(p.start); first++ {
		last := first + panelWidth - 1
		tail := tailOf(last, last)
		alike := len(tail) >= shortestTail
		for column := first; alike && column < last; column++ {
			alike = slices.Equal(tailOf(column, last), tail)
		}
		if alike {
			p.panels = append(p.panels, panel{first, tail, runEndsOf(tail)})
			first = last
		}
	}
}

func runEndsOf(rows []int32) []int32 {
	ends := make([]int32, len(rows))
	for i := len(rows) - 1; i >= 0; i-- {
		ends[i] = int32(i + 1)
		if i+1 < len(rows) && rows[i+1] == rows[i]+1 {
			ends[i] = ends[i+1]
		}
	}
	return ends
}

// tailStart returns where the tail of one of the panel's columns is stored.
func (p *sparsePattern) tailStart(b panel, column int) int32 {
	return p.start[b.first+column+1] - int32(len(b.tail))
}

func (p *sparsePattern) gather(b panel, from []float64) []quad {
	rows := make([]quad, len(b.tail))
	for column := range panelWidth {
		for i, value := range from[p.tailStart(b, column):][:len(rows)] {
			rows[i][column] = value
		}
	}
	return rows
}

// find returns where a row is stored in a column, looking from an entry of that column on.
func (p *sparsePattern) find(row, from int32) int32 {
	for p.rows[from] != row {
		from++
	}
	return from
}

func (p *sparsePattern) eliminatePanel(a []float64, b panel) {
	for column := range panelWidth {
		p.eliminate(a, b.first+column, p.tailStart(b, column))
	}
	rows := p.gather(b, a)
	for k, row := range rows {
		var l quad
		for column := range l {
			l[column] = row[column] / a[p.start[b.first+column]]
			a[p.tailStart(b, column)+int32(k)] = l[column]
		}
		target := p.start[b.tail[k]]
		for i := int32(k); int(i) < len(rows); i = b.runEnds[i] {
			target = p.find(b.tail[i], target)
			run := rows[i:b.runEnds[i]]
			subtractProducts(a[target:][:len(run)], run, l)
			target += int32(len(run))
		}
	}
}

func subtractProducts(from []float64, rows []quad, l quad) {
	l0, l1, l2, l3 := l[0], l[1], l[2], l[3]
	rows = rows[:len(from)]
	for i := range from {
		row := &rows[i]
		from[i] -= l0*row[0] + l1*row[1] + (l2*row[2] + l3*row[3])
	}
}

func (p *sparsePattern) invertPanel(factor, inverse []float64, b panel) {
	rows, products := p.gather(b, factor), make([]quad, len(b.tail))
	for k := range rows {
		source := p.start[b.tail[k]]
		for column, l := range rows[k] {
			products[k][column] += l * inverse[source]
		}
		for i := int32(k + 1); int(i) < len(rows); i = b.runEnds[i] {
			source = p.find(b.tail[i], source)
			end := b.runEnds[i]
			multiplyBothWays(inverse[source:][:end-i], rows[i:end], products[i:end], rows[k], &products[k])
			source += end - i
		}
	}
	for column := panelWidth - 1; column >= 0; column-- {
		tail := p.tailStart(b, column)
		for i := range products {
			inverse[int(tail)+i] = -products[i][column]
		}
		p.invertColumn(factor, inverse, b.first+column, tail)
	}
}

// multiplyBothWays adds what a piece of one column of a symmetric matrix gives to its product with a panel:
// once as that column, which meets the panel's row own, and once as the matching row, which meets rows.
func multiplyBothWays(piece []float64, rows, products []quad, own quad, ownProduct *quad) {
	l0, l1, l2, l3 := own[0], own[1], own[2], own[3]
	var s0, s1, s2, s3 float64
	rows, products = rows[:len(piece)], products[:len(piece)]
	for i, x := range piece {
		row, product := &rows[i], &products[i]
		product[0] += x * l0
		product[1] += x * l1
		product[2] += x * l2
		product[3] += x * l3
		s0 += x * row[0]
		s1 += x * row[1]
		s2 += x * row[2]
		s3 += x * row[3]
	}
	ownProduct[0] += s0
	ownProduct[1] += s1
	ownProduct[2] += s2
	ownProduct[3] += s3
}
