package ordinal

import (
	"cmp"
	"math"
	"slices"
)

// This file factorises the sparse positive definite matrices of mixed
// models. The pattern is analysed once; after that, time grows with the number
// of stored entries, not with the square of the number of random effects.

// A sparsePattern says where the Cholesky factor of a matrix can be non-zero. The
// matrix, its factor and its inverse are each a slice of Size values: the lower
// triangle, by columns, with the diagonal first in each.
type sparsePattern struct {
	start  []int32 // of each column in rows
	rows   []int32
	panels []panel
}

// analysePattern returns the pattern of an n × n matrix in which, for each run of width
// indices in cliques, all are linked to one another. It renumbers the indices in
// place so that those with fewest links come first, which leaves no fill for
// nested factors, and for crossed ones confines it to the smaller factor.
func analysePattern(n int, cliques []int32, width int) *sparsePattern {
	links := neighbours(n, cliques, width)
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(len(links[a]), len(links[b])) })
	rank := make([]int32, n)
	for position, i := range order {
		rank[i] = int32(position)
	}
	for k, i := range cliques {
		cliques[k] = rank[i]
	}

	// A column's pattern is its own links, and those of the columns whose first
	// entry below the diagonal it is.
	p := &sparsePattern{start: make([]int32, 1, n+1)}
	children, seenIn := make([][]int32, n), slices.Repeat([]int32{-1}, n)
	for j := range int32(n) {
		add := func(i int32) {
			if i >= j && seenIn[i] != j {
				seenIn[i], p.rows = j, append(p.rows, i)
			}
		}
		add(j)
		for _, i := range links[order[j]] {
			add(rank[i])
		}
		for _, child := range children[j] {
			for _, i := range p.rows[p.start[child]:p.start[child+1]] {
				add(i)
			}
		}
		column := p.rows[p.start[j]:]
		slices.Sort(column)
		if len(column) > 1 {
			children[column[1]] = append(children[column[1]], j)
		}
		p.start = append(p.start, int32(len(p.rows)))
	}
	p.findPanels()
	return p
}

func neighbours(n int, cliques []int32, width int) [][]int32 {
	links := make([][]int32, n)
	for clique := range slices.Chunk(cliques, width) {
		for _, i := range clique {
			links[i] = append(links[i], clique...)
		}
	}
	seenBy := slices.Repeat([]int{-1}, n)
	for i := range links {
		links[i] = slices.DeleteFunc(links[i], func(j int32) bool {
			seen := seenBy[j] == i
			seenBy[j] = i
			return seen
		})
	}
	return links
}

// Size returns the number of stored entries.
func (p *sparsePattern) Size() int { return len(p.rows) }

// Work returns roughly how many operations a factorisation takes.
func (p *sparsePattern) Work() float64 {
	work := 0.0
	for j := range len(p.start) - 1 {
		length := float64(p.start[j+1] - p.start[j])
		work += length * length
	}
	return work
}

// At returns where the entry (i, j) is stored. It must be in the pattern.
func (p *sparsePattern) At(i, j int32) int32 {
	column := min(i, j)
	offset, _ := slices.BinarySearch(p.rows[p.start[column]:p.start[column+1]], max(i, j))
	return p.start[column] + int32(offset)
}

// SetIdentity makes a the identity matrix.
func (p *sparsePattern) SetIdentity(a []float64) {
	clear(a)
	for _, at := range p.start[:len(p.start)-1] {
		a[at] = 1
	}
}

// Factorise overwrites a positive definite matrix with L and D, where it equals
// L·D·Lᵀ and L has a unit diagonal.
func (p *sparsePattern) Factorise(a []float64) {
	panels := p.panels
	for j := 0; j < len(p.start)-1; j++ {
		if len(panels) > 0 && panels[0].first == j {
			p.eliminatePanel(a, panels[0])
			j, panels = j+panelWidth-1, panels[1:]
		} else {
			p.eliminate(a, j, p.start[j+1])
		}
	}
}

// eliminate updates the columns that column j has entries for, as far as the entry before upTo.
func (p *sparsePattern) eliminate(a []float64, j int, upTo int32) {
	first, end := p.start[j], p.start[j+1]
	for k := first + 1; k < upTo; k++ {
		l := a[k] / a[first]
		// The rest of column j lies within the column that it updates.
		target := p.start[p.rows[k]]
		for i := k; i < end; i++ {
			for p.rows[target] != p.rows[i] {
				target++
			}
			a[target] -= l * a[i]
		}
		a[k] = l
	}
}

// LogDet returns the log determinant of a factorised matrix.
func (p *sparsePattern) LogDet(factor []float64) float64 {
	sum := 0.0
	for _, at := range p.start[:len(p.start)-1] {
		sum += math.Log(factor[at])
	}
	return sum
}

// Solve overwrites b with the solution of A·x = b, for a factorised A.
func (p *sparsePattern) Solve(factor, b []float64) {
	for j := range b {
		for k := p.start[j] + 1; k < p.start[j+1]; k++ {
			b[p.rows[k]] -= factor[k] * b[j]
		}
	}
	for j := len(b) - 1; j >= 0; j-- {
		x := b[j] / factor[p.start[j]]
		for k := p.start[j] + 1; k < p.start[j+1]; k++ {
			x -= factor[k] * b[p.rows[k]]
		}
		b[j] = x
	}
}

// Invert computes the entries of the inverse that lie in the pattern, by
// Takahashi's recurrence. The gradient of a log determinant needs no others.
func (p *sparsePattern) Invert(factor, inverse []float64) {
	clear(inverse)
	panels := p.panels
	for j := len(p.start) - 2; j >= 0; j-- {
		if last := len(panels) - 1; last >= 0 && panels[last].first+panelWidth-1 == j {
			p.invertPanel(factor, inverse, panels[last])
			j, panels = panels[last].first, panels[:last]
		} else {
			p.invertColumn(factor, inverse, j, p.start[j+1])
		}
	}
}

// invertColumn finishes column j of the inverse, which already has the terms of its entries from upTo on.
func (p *sparsePattern) invertColumn(factor, inverse []float64, j int, upTo int32) {
	first, end := p.start[j], p.start[j+1]
	for k := first + 1; k < upTo; k++ {
		source := p.start[p.rows[k]]
		inverse[k] -= factor[k] * inverse[source]
		for i := k + 1; i < end; i++ {
			for p.rows[source] != p.rows[i] {
				source++
			}
			inverse[i] -= factor[k] * inverse[source]
			inverse[k] -= factor[i] * inverse[source]
		}
	}
	diagonal := 1 / factor[first]
	for k := first + 1; k < end; k++ {
		diagonal -= factor[k] * inverse[k]
	}
	inverse[first] = diagonal
}
