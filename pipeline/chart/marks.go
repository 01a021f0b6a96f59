package chart

import "trolley/pipeline/result"

// MarkOf returns a row's value in a column, with its ci_low and ci_high. A nil
// row gives a mark that is not drawn.
func MarkOf(row *result.Row, column string) Mark {
	return Mark{row.Number(column), row.Number("ci_low"), row.Number("ci_high")}
}

// Series returns a mark for each pair of a series and a position.
func Series(series, positions []string, mark func(series, position string) Mark) [][]Mark {
	all := make([][]Mark, len(series))
	for i, s := range series {
		for _, p := range positions {
			all[i] = append(all[i], mark(s, p))
		}
	}
	return all
}
