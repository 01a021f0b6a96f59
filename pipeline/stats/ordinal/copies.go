package ordinal

import (
	"encoding/binary"
	"slices"

	"trolley/pipeline/lists"
)

// In a term such as (1|conversation), many levels may have just one row. Where m such rows
// agree in all else, their m effects have the same mode, so the rows can share one cell
// and one effect. With that effect's loading divided by √m, Laplace's approximation is
// the same as before, but for m − 1 equal terms of log det H, which trackMode adds.

// copies says which cells stand for several levels of a random term.
type copies struct {
	block  int       // the position of that term in the design
	levels int       // as many as it had
	byCell []float64 // m; nil if no cells were merged
}

// mergeCopies changes the design, in the term of one column that has the most levels.
// strata may be nil.
func mergeCopies(d *Design, f Formula, strata *Variable) (c copies) {
	for i, block := range d.Random {
		if len(block.Columns) == 1 && block.Levels > c.levels && block.Levels < len(d.Response.Codes) {
			c = copies{block: i, levels: block.Levels}
		}
	}
	if c.levels == 0 {
		return c
	}
	own := &d.Random[c.block]
	rowsOfLevel := make([]int, own.Levels)
	for i, cell := range d.Cells {
		rowsOfLevel[own.Level[i]] += len(cell)
	}

	var (
		kept  []int // the first of the cells that each new one stands for
		cells []Cell
		key   []byte
	)
	others := variablesBut(c.block, d, f, strata)
	position := map[string]int{}
	for i, cell := range d.Cells {
		if rowsOfLevel[own.Level[i]] == 1 {
			key = key[:0]
			for _, v := range others {
				key = binary.AppendVarint(key, int64(v.Codes[cell[0]]))
			}
			if at, seen := position[string(key)]; seen {
				cells[at] = append(cells[at], cell[0])
				c.byCell[at]++
				continue
			}
			position[string(key)] = len(cells)
		}
		kept = append(kept, i)
		cells = append(cells, slices.Clip(cell))
		c.byCell = append(c.byCell, 1)
	}
	if len(cells) == len(d.Cells) {
		return copies{}
	}
	d.Cells = cells
	for i := range d.Random {
		keepCells(&d.Random[i], kept)
	}
	return c
}

// variablesBut returns all that the likelihood reads of a row, but for its group in one random term.
func variablesBut(term int, d *Design, f Formula, strata *Variable) []*Variable {
	names := slices.Concat(f.Fixed...)
	for i, random := range f.Random {
		names = append(names, slices.Concat(random.Slopes...)...)
		if i != term {
			names = append(names, random.Group...)
		}
	}
	variables := append([]*Variable{&d.Response}, lists.Map(names, d.Predictor)...)
	if strata != nil {
		variables = append(variables, strata)
	}
	return variables
}

// keepCells leaves a block with just some cells, and with just the levels that they have.
func keepCells(block *Block, kept []int) {
	levels := lists.Map(kept, func(cell int) int32 { return block.Level[cell] })
	remaining := lists.SortedDistinct(levels)
	for i, level := range levels {
		at, _ := slices.BinarySearch(remaining, level)
		levels[i] = int32(at)
	}
	block.Level, block.Levels = levels, len(remaining)
}
