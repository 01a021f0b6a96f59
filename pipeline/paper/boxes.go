package paper

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// BoxMethod says what SetBox stores, and BoxNote what AddBox draws.
const (
	BoxMethod = "Q1 and q3 are quartiles. Whiskers reach the last value within 1.5 interquartile ranges of them. " +
		"Outliers counts the values beyond, and outlying lists the distinct ones, to two decimals."
	BoxNote = "Boxes span the quartiles, with a line at the median and a square at the mean. " +
		"Whiskers reach the last value within 1.5 interquartile ranges, and rings are the values beyond."
)

// BoxColumns returns the columns that SetBox fills, given what n means.
func BoxColumns(n string) []result.Column {
	return slices.Concat(result.Count.Column("n", n),
		result.Number.Columns("mean", "whisker_low", "q1", "median", "q3", "whisker_high"),
		result.Count.Columns("outliers"), result.Text.Columns("outlying"))
}

// SetBox stores Tukey's box plot of some values.
func SetBox(row *result.Row, values []float64) {
	row.SetCount("n", len(values))
	if len(values) == 0 {
		row.Notef("no valid score")
		return
	}
	q1, q3 := stats.Quantile(values, 0.25), stats.Quantile(values, 0.75)
	reach := 1.5 * stats.Difference(q1, q3)
	low, high := q1, q3
	var outlying []string
	for _, value := range slices.Sorted(slices.Values(values)) {
		if stats.Difference(reach, max(q1-value, value-q3)) > 0 {
			outlying = append(outlying, strconv.FormatFloat(value, 'f', 2, 64))
		} else {
			low, high = math.Min(low, value), math.Max(high, value)
		}
	}
	row.Set("mean", stats.Mean(values)).Set("q1", q1).Set("median", stats.Quantile(values, 0.5)).Set("q3", q3).
		Set("whisker_low", low).Set("whisker_high", high).
		SetCount("outliers", len(outlying)).SetText("outlying", strings.Join(slices.Compact(outlying), " "))
}

// AddBox appends the box that SetBox stored in a row, which may be nil.
func AddBox(panel *chart.Boxes, row *result.Row) {
	var outliers []float64
	for text := range strings.FieldsSeq(row.Text("outlying")) {
		value, _ := strconv.ParseFloat(text, 64) // SetBox wrote it
		outliers = append(outliers, value)
	}
	panel.Outliers = append(panel.Outliers, outliers)
	panel.Boxes = append(panel.Boxes, chart.Box{
		Min: row.Number("whisker_low"), Lower: row.Number("q1"), Median: row.Number("median"),
		Upper: row.Number("q3"), Max: row.Number("whisker_high"), Mean: row.Number("mean"),
	})
}
