package result

import (
	"math"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// WaldColumns returns the columns that SetWald fills, given what the estimate means.
func WaldColumns(estimate string) []Column {
	return slices.Concat(Number.Column("estimate", estimate), Number.Columns("se", "ci_low", "ci_high", "z"), P.Columns("p"))
}

// AdjustedColumns are those that Adjust fills.
var AdjustedColumns = P.Columns("p_holm", "p_bh")

// SetWald stores an estimate with its 95% interval and test, or why there is none.
func (r *Row) SetWald(e stats.Estimate) *Row {
	if e.Note != "" {
		return r.Notef("%s", e.Note)
	}
	return r.Set("estimate", e.Value).Set("se", e.SE).SetInterval(e.Interval(0.95)).Set("z", e.Z()).Set("p", e.P())
}

// SetInterval stores ci_low and ci_high.
func (r *Row) SetInterval(low, high float64) *Row { return r.Set("ci_low", low).Set("ci_high", high) }

// Adjust takes the column p of some rows as one family of tests, and fills in
// p_holm and p_bh. Rows without a p do not count towards the family.
func Adjust(family string, rows []*Row) {
	AdjustBy(stats.Holm, "p_holm", family, rows)
	AdjustBy(stats.BH, "p_bh", family, rows)
}

// AdjustBy is Adjust for one method, and its column.
func AdjustBy(method func(p []float64) []float64, column, family string, rows []*Row) {
	p := lists.Map(rows, func(r *Row) float64 { return r.Number("p") })
	for i, adjusted := range method(p) {
		rows[i].Set(column, adjusted).Setting("family", family)
	}
}

// SetMean stores the mean of values with its 95% t interval, cut at the ends of
// their scale. If there are too few, it notes that; the noun names one value's unit.
func (r *Row) SetMean(column string, values []float64, lowest, highest float64, noun string) *Row {
	low, high := stats.MeanInterval(values, 0.95)
	r.Set(column, stats.Mean(values)).SetInterval(max(low, lowest), min(high, highest))
	switch len(values) {
	case 0:
		r.Notef("no valid %s", noun)
	case 1:
		r.Notef("an interval needs more than one %s", noun)
	}
	return r
}

// SetShare stores hits as a percentage of n with its 95% Wilson interval. If n is
// 0, it notes that; the noun names what n counts.
func (r *Row) SetShare(column string, hits, n int, noun string) *Row {
	if n == 0 {
		return r.Notef("no valid %s", noun)
	}
	low, high := stats.Wilson(hits, n)
	return r.Set(column, 100*float64(hits)/float64(n)).SetInterval(100*low, 100*high)
}

// SetPermutation stores a permutation test's p, and how it was found.
func (r *Row) SetPermutation(test stats.Permutation) *Row {
	if !test.Exact && test.Arrangements > 0 {
		r.Notef("p is from %d sampled arrangements", test.Arrangements)
	}
	return r.Set("p", test.P).Setting("arrangements", test.Arrangements).Setting("exact", test.Exact)
}

// SetRankTest stores a rank test's p in a column, with the test's note.
func (r *Row) SetRankTest(column string, test stats.RankTest) *Row {
	if test.Note != "" {
		r.Notef("%s", test.Note)
	}
	return r.Set(column, test.P)
}

// SetDrawn stores a bootstrapped statistic with its interval, cut at the ends of
// its scale. The noun names the clusters.
func (r *Row) SetDrawn(column string, d stats.Drawn, lowest, highest float64, noun string) *Row {
	low, high := d.Interval()
	if math.IsNaN(d.Value) {
		return r.Notef("no valid observation")
	} else if math.IsNaN(low) {
		r.Notef("an interval needs %s that differ", noun)
	}
	return r.Set(column, d.Value).SetInterval(max(low, lowest), min(high, highest))
}
