package claims

import "math"

// A Figure is one number from a paper: a row of a study's published.csv.
type Figure struct {
	Table  string  `col:"table" means:"The paper's table or section."`
	Row    string  `col:"row" means:"The row there."`
	Column string  `col:"column" means:"The column there."`
	Value  float64 `col:"value" means:"The published number."`
	Note   string  `col:"note,optional" means:"A remark on that number."`
}

// Published holds the numbers of a paper.
type Published []Figure

// Value returns a number by its place in the paper, or NaN if there is none.
func (p Published) Value(table, row, column string) float64 {
	for _, f := range p {
		if f.Table == table && f.Row == row && f.Column == column {
			return f.Value
		}
	}
	return math.NaN()
}
