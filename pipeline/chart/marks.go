package chart

import "trolley/pipeline/result"

// MarkOf returns a row's value in a column, with its ci_low and ci_high. A nil
// row gives a mark that is not drawn.
func MarkOf(row *result.Row, column string) Mark {
	return Mark{row.Number(column), row.Number("ci_low"), row.Number("ci_high")}
}

// Series returns a mark for each pair of a series and a position.
func Series(series, positions []string, mark func(series, position string) Mark) [][]Mark {
	return Grid(series, positions, mark)
}

// Grid returns a value for each pair of a row and a column.
func Grid[T any](rows, columns []string, value func(row, column string) T) [][]T {
	values := make([][]T, len(rows))
	for i, row := range rows {
		for _, column := range columns {
			values[i] = append(values[i], value(row, column))
		}
	}
	return values
}
