package forum

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const orderMethod = "E minus c and c minus o are in points. Ordered is 1 where both are positive, and seeds ordered counts the seeds for which they are. "

var orderColumns = slices.Concat(
	result.Percent.Column("e_minus_c", "E less C, in percentage points.").Headed("E − C"),
	result.Percent.Columns("e_minus_c_low", "e_minus_c_high"),
	result.Percent.Column("c_minus_o", "C less O, in percentage points.").Headed("C − O"),
	result.Percent.Columns("c_minus_o_low", "c_minus_o_high"),
	result.Count.Column("ordered", "1 if E > C > O, else 0."),
	result.Count.Column("seeds", "The number of seeds."),
	result.Count.Column("seeds_ordered", "The number of seeds in which E > C > O."),
)

// setOrder stores the two contrasts that make up E > C > O.
func setOrder(row *result.Row, focuses []focus, withIntervals bool) {
	for i, column := range []string{"e_minus_c", "c_minus_o"} {
		first, firsts := weighted(focuses, i)
		second, differences := weighted(focuses, i+1)
		for j := range differences {
			differences[j] = stats.Difference(differences[j], firsts[j])
		}
		row.Set(column, stats.Difference(second, first))
		if withIntervals {
			low, high := stats.MeanInterval(differences, 0.95)
			row.Set(column+"_low", max(-100, low)).Set(column+"_high", min(100, high))
		}
	}
	// Only the order of the shares matters, so the sums need not be divided.
	var whole shares
	ofSeed := map[int]shares{}
	for _, f := range focuses {
		sums := ofSeed[f.Seed]
		for i, share := range f.shares {
			sums[i] += f.weight * share
			whole[i] += f.weight * share
		}
		ofSeed[f.Seed] = sums
	}
	row.Set("ordered", stats.Indicator(whole.ordered())).SetCount("seeds", len(ofSeed)).
		SetCount("seeds_ordered", lo.CountBy(slices.Collect(maps.Values(ofSeed)), shares.ordered))
}
